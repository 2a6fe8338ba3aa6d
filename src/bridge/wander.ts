// Moves Nova in an order that a seed draws, with no model to follow.

import { computeProcess, hostIn, hostOf, isComputeProcess } from '../../actors/deployment.ts';
import { ASKS_PLACEMENT } from '../../actors/gates.ts';
import type { Random } from '../base/random.ts';
import { resolveFaults } from '../scenario/resolve.ts';
import type { RequestEntry } from '../scenario/types.ts';
import { spawnsOn } from './gate-facts.ts';
import type { Gate, Order } from './protocol.ts';
import { NovaError } from './puppet.ts';
import type { NovaRun } from './run.ts';

/** How likely a thread is to keep going. Races need long stretches as well as fine interleavings. */
const PERSISTENCE = [0.5, 0.8, 0.93, 0.98];
/** About the gates of one build. A delete or an audit is short, and unless it is held back always comes first. */
const LONGEST_DELAY = 90;

function shuffled(names: readonly string[], random: Random): string[] {
  return names
    .map((name) => ({ name, key: random.fraction() }))
    .sort((a, b) => a.key - b.key)
    .map(({ name }) => name);
}

/** Without moves no host comes up again, and Nova only marks it as down, so its service would still take messages. */
function isDownForGood({ model: { env } }: NovaRun, process: string): boolean {
  return isComputeProcess(process) && !hostOf(env, hostIn(process)).up && !env.hasMoves;
}

function orderFor(run: NovaRun, { call, takers = [], blocked }: Gate, random: Random): Order {
  if (blocked || takers.some((taker) => isDownForGood(run, taker))) return { fault: 'lost' };
  const { hosts, settings } = run.model.env;
  const draws = call === 'rank' || (ASKS_PLACEMENT.test(call) && settings.placement.randomize_allocation_candidates);
  if (draws) return { prefer: shuffled([...hosts.keys()], random) };
  return takers.length > 1 ? { worker: random.pick(takers) } : {};
}

/** What is left of the budgets for the faults that are injected. */
interface Budgets {
  spawn_failures: number;
  cleanup_failures: number;
  audits: number;
}

const FAILURE_RATE = 0.4;

function budgetFor(run: NovaRun, gate: Gate): keyof Budgets | undefined {
  if (gate.call === 'driver post_live_migration') return 'cleanup_failures';
  const host = spawnsOn(gate);
  return host === undefined || run.broken.has(host) ? undefined : 'spawn_failures';
}

/** A host comes up again only once it has done the work that it had in hand as it went down. */
function losesWork(run: NovaRun, entry: RequestEntry): boolean {
  if (!('up' in entry) || run.lifeOf(entry.up) !== 'down') return false;
  return run.gates.some(({ process }) => process === computeProcess(entry.up));
}

/** With nothing else to do, a call to a host that is down is lost, and then its caller times out. */
const expiring = (run: NovaRun): Gate | undefined =>
  run.gates.find((gate) => run.waitsInVain(gate)) ?? run.gates.find(({ awaited }) => awaited);

/** Runs what is left of the phase. */
export async function finishPhase(run: NovaRun, random: Random, left?: Budgets): Promise<void> {
  const persistence = random.pick(PERSISTENCE);
  const delayOf = (entry: RequestEntry): number => ('boot' in entry ? 0 : random.below(LONGEST_DELAY));
  const dueAt = new Map<RequestEntry, number>();
  let actor: string | undefined;
  while (run.waiting.some((entry) => !run.clients.isHeldBack(entry)) || run.gates.some((gate) => !run.isQueued(gate))) {
    for (const entry of run.waiting) if (!dueAt.has(entry)) dueAt.set(entry, run.log.length + delayOf(entry));
    const open = run.gates.filter(({ blocked }) => !blocked);
    const possible = run.waiting.filter((entry) => run.canRequest(entry) && !losesWork(run, entry));
    const due = possible.find((entry) => (dueAt.get(entry) ?? 0) <= run.log.length);
    const entry = due ?? (open.length === 0 ? possible[0] : undefined);
    if (entry) {
      await run.request(entry);
      continue;
    }
    if (left?.audits && random.chance(1 / LONGEST_DELAY)) {
      const hosts = [...run.model.env.hosts.values()].filter(
        ({ name, up }) => (up || run.model.env.hasMoves) && run.canRequest({ audit: name }),
      );
      left.audits--;
      if (hosts.length > 0) await run.inject({ audit: random.pick(hosts).name });
      continue;
    }
    const same = random.chance(persistence) ? open.find((gate) => gate.actor === actor) : undefined;
    const gate = same ?? open[random.below(open.length)] ?? expiring(run);
    if (!gate) throw new NovaError(`Nova is deadlocked in ${run.gates.map((each) => each.in).join(', ')}.`);
    actor = gate.actor;
    const budget = budgetFor(run, gate);
    if (budget && left?.[budget] && random.chance(FAILURE_RATE)) {
      left[budget]--;
      await run.release(gate, { fails: true });
    } else {
      await run.release(gate, orderFor(run, gate, random));
    }
  }
}

/** Of the scenario's faults it can inject failed spawns, failed clean-ups and audits. */
export async function wander(run: NovaRun, random: Random, { injectsFaults = false } = {}): Promise<void> {
  const left = injectsFaults ? { ...resolveFaults(run.model.scenario) } : undefined;
  while (!run.finished) {
    await finishPhase(run, random, left);
    run.rest();
  }
}
