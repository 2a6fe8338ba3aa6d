import { allocatedOn } from '../../actors/compute/accounting.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { rowOf } from '../../actors/roles.ts';
import { countCoverage, noCoverage } from '../check/tally.ts';
import type { Model } from '../cloud/compile.ts';
import { serverOutcome } from '../cloud/read-outcome.ts';
import type { ServerStatus } from '../nova/views.ts';
import { capacityIn } from '../resources/limits.ts';
import { LIMITS } from '../scenario/limits.ts';
import { type Pilot, playInSlices } from '../search/play.ts';
import { Sampler } from '../search/sampler.ts';
import { Calendar, type Traffic } from './calendar.ts';
import { MoveTally, NEVER_SENT } from './moves.ts';
import { type Shares, sharesInUse } from './utilisation.ts';

/** What one timed run showed. Only the servers that the steps boot or move are counted. */
export interface Sample {
  readonly run: number;
  readonly servers: number;
  readonly active: number;
  readonly error: number;
  /** Those in ERROR, rejected, not created or stuck, or with a move that was refused or failed, by cause. */
  readonly failures: readonly (readonly [cause: string, count: number])[];
  /** The claims that Placement or a host refused. */
  readonly conflicts: number;
  /** Those that were granted. */
  readonly claims: number;
  readonly reschedules: number;
  readonly violated: readonly string[];
  /** How many servers became ACTIVE, and evenly spaced quantiles of how long they took. */
  readonly activations: number;
  readonly secondsToActive: readonly number[];
  /** The standard deviation, over the hosts that are up, of the share of RAM in use. */
  readonly unevenness: number;
  /** Only if a host has cells, further classes or devices. */
  readonly utilisation?: Shares;
  /** Only with moves: how many succeeded, quantiles of how long they took, and the time from the first to the last. */
  readonly moves?: { readonly made: number; readonly seconds: readonly number[]; readonly secondsInAll: number };
}

export const HARD_POLICIES: readonly string[] = ['affinity', 'anti-affinity'];
export const SOFT_POLICY = 'soft-policy-honoured';

/** Which endings are failures, with the cause to give if there is no fault. */
const FAILURES: Readonly<Record<ServerStatus, string | undefined>> = {
  ACTIVE: undefined,
  DELETED: undefined,
  BUILD: 'stuck in BUILD',
  ERROR: 'ERROR with no fault',
  REJECTED: 'rejected',
  NOT_CREATED: 'not created, for lack of quota',
  VERIFY_RESIZE: undefined,
  SHELVED: undefined,
  SHELVED_OFFLOADED: undefined,
  RESIZE: 'stuck in RESIZE',
  REVERT_RESIZE: 'stuck in REVERT_RESIZE',
  MIGRATING: 'stuck in MIGRATING',
  REBUILD: 'stuck in REBUILD',
};

const MOST_QUANTILES = 100;

function thinned(values: number[]): number[] {
  values.sort((a, b) => a - b);
  const length = Math.min(values.length, MOST_QUANTILES);
  return Array.from({ length }, (_, index) => values[Math.floor(((index + 0.5) * values.length) / length)] as number);
}

function unevennessOf(view: CloudView): number {
  const fills = [...view.env.hosts.values()]
    .filter((host) => host.up && capacityIn(view.env.release, host).MEMORY_MB > 0)
    .map((host) => allocatedOn(view, host.name).MEMORY_MB / capacityIn(view.env.release, host).MEMORY_MB);
  const meanOf = (values: readonly number[]): number =>
    values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
  const mean = meanOf(fills);
  return Math.sqrt(meanOf(fills.map((fill) => (fill - mean) ** 2)));
}

function failureOf(view: CloudView, server: string, moves: MoveTally | undefined): string | undefined {
  const end = serverOutcome(view, server);
  if (!end) return NEVER_SENT;
  // A server that was never built owes its failure to that, whatever was asked of it afterwards.
  const ofMove = rowOf(view, server).launched && moves?.failureOf(view, server);
  const unexplained = FAILURES[end.status];
  return ofMove ?? (unexplained && (end.fault ?? unexplained));
}

function endsOf(view: CloudView, moves?: MoveTally): Pick<Sample, 'servers' | 'active' | 'error' | 'failures'> {
  const booted = [...view.env.servers.values()].filter(({ initial_host }) => initial_host === undefined);
  const servers = [...new Set([...booted.map(({ name }) => name), ...(moves?.servers ?? [])])];
  const ends = servers.map((name) => serverOutcome(view, name));
  const failures = new Map<string, number>();
  for (const name of servers) {
    const cause = failureOf(view, name, moves);
    if (cause !== undefined) failures.set(cause, (failures.get(cause) ?? 0) + 1);
  }
  const count = (status: string): number => ends.filter((end) => end?.status === status).length;
  return { servers: servers.length, active: count('ACTIVE'), error: count('ERROR'), failures: [...failures] };
}

export function* sampleOf(model: Model, traffic: Traffic, seed: number, run: number): Generator<unknown, Sample, void> {
  const sampler = new Sampler(model, (random) => new Calendar(model, random, traffic), seed, run);
  const coverage = noCoverage();
  const requestedAt = new Map<string, number>();
  const seconds: number[] = [];
  // A policy that some group broke from the start must not hide a new server that breaks it.
  const brokenByNewServers = new Set<string>();
  const moves = model.env.hasMoves ? new MoveTally(model.scenario) : undefined;
  let claims = 0;
  let conflicts = 0;
  const saw: Pilot['saw'] = (move, step, world) => {
    sampler.saw(move, step, world);
    countCoverage(coverage, step);
    const nowMs = sampler.ordering.nowMs ?? 0;
    if (step.facts.length > 0) moves?.saw(move.pending.thread, factsOf(step), model.kernel.view(world), nowMs);
    for (const fact of factsOf(step)) {
      if (fact.type === 'bootRequested') for (const server of fact.servers) requestedAt.set(server, nowMs);
      if (fact.type === 'activated') {
        seconds.push(Math.round(nowMs - (requestedAt.get(fact.server) ?? 0)) / 1000);
        for (const { property } of step.violations)
          if (HARD_POLICIES.includes(property)) brokenByNewServers.add(property);
      }
      const isTested = fact.type === 'claimTested';
      if (fact.type === 'allocated' || (isTested && fact.exceeded.length === 0)) claims++;
      else if (isTested || fact.type === 'allocationRefused' || fact.type === 'claimRefused') conflicts++;
    }
  };
  const { world, findings } = yield* playInSlices(
    model.kernel,
    { next: (now) => sampler.next(now), saw },
    LIMITS.stepsPerRun,
  );
  const view = model.kernel.view(world);
  for (const policy of moves?.brokenPolicies(view) ?? []) brokenByNewServers.add(policy);
  const times = moves?.times(view);
  const utilisation = sharesInUse(view);
  return {
    run,
    ...endsOf(view, moves),
    conflicts,
    claims,
    reschedules: coverage.reschedules,
    violated: findings
      .filter(({ step, property }) => step > 1 || brokenByNewServers.has(property))
      .map(({ property }) => property),
    activations: seconds.length,
    secondsToActive: thinned(seconds),
    unevenness: unevennessOf(view),
    ...(utilisation.length > 0 && { utilisation }),
    ...(times && { moves: { made: times.each.length, seconds: thinned(times.each), secondsInAll: times.all } }),
  };
}
