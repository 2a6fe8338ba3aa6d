// Steps with moves. Most random requests would only be refused, so each step is drawn to suit the state that the steps
// before it leave when they run undisturbed.

import fc from 'fast-check';
import { bootOf } from '../../actors/deployment.ts';
import { compile } from '../../src/cloud/compile.ts';
import { outcomeOf } from '../../src/cloud/read-outcome.ts';
import type { ServerStatus } from '../../src/nova/views.ts';
import { isBoot, requestsOf, stepOf } from '../../src/scenario/requests.ts';
import type { Drain, Phase, RequestEntry, Scenario } from '../../src/scenario/types.ts';
import { type ActingVerb, VERBS } from '../../src/scenario/verbs.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { at, mostly, oneOrMore, position, withoutUndefined } from './draws.ts';
import type { Bounds } from './options.ts';

interface Draft {
  /** `sequel` is for the state that this step's last request for the server leads to, and `echo` repeats that request for another server. */
  readonly kind: 'fitting' | 'sequel' | 'echo' | 'any' | 'boot' | 'host';
  readonly subject: number;
  readonly verb: number;
  readonly host: number | undefined;
}

interface DrainDraft {
  /** Which of the hosts that have servers. */
  readonly subject: number;
  readonly way: number;
  readonly parallelism: number | undefined;
}

interface StepDraft {
  /** The server whose host goes down first, if any. */
  readonly outage: number | undefined;
  /** Whether a host that is down comes up beside the requests. */
  readonly recovers: boolean;
  readonly requests: readonly Draft[];
  readonly drains?: readonly DrainDraft[];
  /** The limit on the whole step, which takes the place of its drains' own. */
  readonly parallelism?: number | undefined;
}

type Standing = 'active' | 'stranded' | 'resized' | 'shelved';

/** A verb that stands twice is drawn twice as often. */
const FITTING: Readonly<Record<Standing, readonly ActingVerb[]>> = {
  active: [
    'resize',
    'resize',
    'migrate',
    'migrate',
    'live_migrate',
    'live_migrate',
    'live_migrate',
    'shelve',
    'shelve',
    'delete',
  ],
  stranded: ['evacuate', 'evacuate', 'evacuate', 'evacuate', 'evacuate', 'evacuate', 'delete', 'shelve', 'migrate'],
  resized: ['confirm', 'confirm', 'revert', 'revert', 'delete'],
  shelved: ['unshelve', 'unshelve', 'unshelve', 'unshelve', 'delete'],
};
const WAYS = {
  up: ['live_migrate', 'migrate', 'live_migrate', 'migrate', 'live_migrate', 'migrate', 'evacuate'],
  down: ['evacuate', 'evacuate', 'evacuate', 'evacuate', 'evacuate', 'live_migrate', 'migrate'],
} as const;
const LEADS_TO: Partial<Record<ActingVerb, Standing>> = { resize: 'resized', migrate: 'resized', shelve: 'shelved' };
const STANDINGS: Partial<Record<ServerStatus, Standing>> = { VERIFY_RESIZE: 'resized', SHELVED_OFFLOADED: 'shelved' };
const ON_HOSTS: readonly ActingVerb[] = [
  'audit',
  'audit',
  'audit',
  'audit',
  'break',
  'break',
  'repair',
  'disable',
  'enable',
  'restart',
];

export function arbitraryStepDrafts({ operations, features }: Bounds): fc.Arbitrary<StepDraft[]> {
  // Cells that an audit has lost do harm only once a boot takes them.
  const [boot, host] = features.includes('cells') ? [6, 7] : [2, 4];
  const weights = { fitting: 10, sequel: 3, echo: 6, any: 1, boot, host };
  const kind = fc.oneof(
    ...Object.entries(weights).map(([name, weight]) => ({ arbitrary: fc.constant(name as Draft['kind']), weight })),
  );
  const request = fc.record({ kind, subject: position, verb: fc.nat(359), host: mostly(undefined, 4, position) });
  const outage = operations.includes('outage') ? mostly(undefined, 2, position) : fc.constant(undefined);
  const step = { outage, recovers: mostly(false, 2, fc.constant(true)) };
  if (!operations.includes('drain')) return oneOrMore(fc.record({ ...step, requests: oneOrMore(request, 3) }), 4);
  const limit = fc.integer({ min: 1, max: 2 });
  const drain = fc.record({ subject: position, way: fc.nat(6), parallelism: mostly(undefined, 1, limit) });
  // A drain is several requests, so there are fewer others.
  const requests = fc.array(request, { maxLength: 2 });
  const drains = fc.array(drain, { maxLength: 2 });
  return oneOrMore(fc.record({ ...step, requests, drains, parallelism: mostly(undefined, 2, limit) }), 3);
}

interface Mover {
  readonly name: string;
  readonly host: string | null;
  readonly flavor: string;
  readonly standing: Standing;
}

/** The hosts that are down after these steps, taken in the order in which they are written. */
function downAfter({ hosts, steps }: Scenario): string[] {
  const down = new Set(hosts.filter(({ up }) => up === false).map(({ name }) => name));
  for (const entry of steps.flatMap(requestsOf)) {
    if ('down' in entry) down.add(entry.down);
    if ('up' in entry) down.delete(entry.up);
    if ('restart' in entry) down.delete(entry.restart);
  }
  return [...down];
}

function moversAfter(scenario: Scenario): Mover[] {
  const { kernel, env } = compile({ ...scenario, faults: {} }, { properties: [] });
  const { world } = play(kernel, new Follower(kernel, []));
  const down = downAfter(scenario);
  return Object.entries(outcomeOf(kernel.view(world)).servers).flatMap(([name, { status, host, flavor }]) => {
    if (['DELETED', 'REJECTED', 'NOT_CREATED'].includes(status) || (status === 'ERROR' && host === null)) return [];
    const standing = STANDINGS[status] ?? (down.includes(host ?? '') ? 'stranded' : 'active');
    return { name, host, flavor: flavor ?? bootOf(env, name).flavor.name, standing };
  });
}

function requestFor(
  verb: ActingVerb,
  { name, flavor }: Mover,
  host: string | undefined,
  { flavors }: Scenario,
): RequestEntry {
  if (verb === 'resize')
    return { resize: name, flavor: Object.keys(flavors).find((other) => other !== flavor) ?? flavor };
  const keys = 'keys' in VERBS[verb] && { host };
  return withoutUndefined({ [verb]: name, ...keys }) as RequestEntry;
}

function requestsFor(drafts: readonly Draft[], scenario: Scenario, { operations, maxServers }: Bounds): RequestEntry[] {
  const movers = moversAfter(scenario);
  const hosts = scenario.hosts.map(({ name }) => name);
  const allowed = (verbs: readonly ActingVerb[]): ActingVerb[] =>
    verbs.filter((verb) => operations.includes(VERBS[verb].generated.kind));
  let servers = scenario.servers.length + scenario.steps.flatMap(requestsOf).filter(isBoot).length;
  let last: { verb: ActingVerb; mover: Mover } | undefined;
  return drafts.flatMap(({ kind, subject, verb: roll, host: named }): RequestEntry[] => {
    if (kind === 'boot') {
      const [group] = Object.keys(scenario.groups);
      return servers < maxServers ? [withoutUndefined({ boot: `s${++servers}`, flavor: 'small', group })] : [];
    }
    if (kind === 'host') {
      const verbs = allowed(ON_HOSTS);
      return verbs.length > 0
        ? [{ [at(verbs, roll)]: at(hosts, subject + Math.floor(roll / verbs.length)) } as RequestEntry]
        : [];
    }
    const others = movers.filter((each) => each !== last?.mover);
    const stranded = movers.filter(({ standing }) => standing === 'stranded');
    const pool =
      kind === 'echo' ? others : kind === 'fitting' && stranded.length > 0 && roll % 4 > 0 ? stranded : movers;
    const mover = kind === 'sequel' && last ? last.mover : pool.length > 0 && at(pool, subject);
    if (!mover) return [];
    const standing = kind === 'sequel' && last ? (LEADS_TO[last.verb] ?? 'active') : mover.standing;
    const verbs = allowed(kind === 'any' ? Object.values(FITTING).flat() : FITTING[standing]);
    const verb = kind === 'echo' && last ? last.verb : verbs.length > 0 && at(verbs, roll);
    if (!verb) return [];
    last = { verb, mover };
    return [requestFor(verb, mover, named === undefined ? undefined : at(hosts, named), scenario)];
  });
}

function drainsFor({ drains = [], parallelism: ofStep }: StepDraft, scenario: Scenario): Drain[] {
  if (drains.length === 0) return [];
  const hosts = [...new Set(moversAfter(scenario).flatMap(({ host }) => host ?? []))];
  const down = downAfter(scenario);
  return drains.slice(0, hosts.length).map(({ subject, way, parallelism }) => {
    const [drain] = hosts.splice(subject % hosts.length, 1) as [string];
    const how = at(WAYS[down.includes(drain) ? 'down' : 'up'], way);
    return withoutUndefined({ drain, how, parallelism: ofStep === undefined ? parallelism : undefined });
  });
}

/**
 * A host goes down between two steps, or with `sudden-outage` in the midst of one. It does not also come up in that
 * step, which would be a restart in mid-request.
 */
export function stepsWithMoves(drafts: readonly StepDraft[], cloud: Scenario, bounds: Bounds): Phase[] {
  const steps: Phase[] = [];
  const soFar = (): Scenario => ({ ...cloud, steps });
  for (const draft of drafts) {
    const { outage, recovers, requests, parallelism } = draft;
    const hosts = outage === undefined ? [] : moversAfter(soFar()).flatMap(({ host }) => host ?? []);
    const down = hosts.length > 0 ? [{ down: at(hosts, outage ?? 0) }] : [];
    const isSudden = bounds.operations.includes('sudden-outage') && !recovers;
    if (!isSudden) steps.push(...down);
    const up = recovers
      ? downAfter(soFar())
          .slice(0, 1)
          .map((host) => ({ up: host }))
      : [];
    const parallel = [
      ...requestsFor(requests, soFar(), bounds),
      ...drainsFor(draft, soFar()),
      ...up,
      ...(isSudden ? down : []),
    ];
    steps.push(...stepOf(parallelism === undefined ? parallel : [{ parallel, parallelism }]));
  }
  return steps;
}
