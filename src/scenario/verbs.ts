// One row for each verb of a request. Its type, validation, shrinking, wording, REPL command and generation are
// derived from that row, so all that a verb needs besides is its effect on the actors.

import type { SchedulerHints } from '../nova/views.ts';

/** What a restart can name, besides a host. */
export const SERVICES: readonly string[] = ['scheduler', 'conductor'];

/** The things of a scenario that a request can name. A `service` is one of `SERVICES` or a host. */
export const REFERENTS = ['server', 'host', 'service', 'flavor', 'group'] as const;
export type Referent = (typeof REFERENTS)[number];

export const DRAIN_WAYS = ['live_migrate', 'migrate', 'evacuate'] as const;

/** What a further key of each kind holds. */
interface KeyValues extends Record<Referent, string> {
  name: string;
  /** `zone`, or `zone:host` to force a host. */
  zone: string;
  /** One multi-create request for `NAME-1` to `NAME-N`. With 1 the server is `NAME`. */
  count: number;
  flag: boolean;
  properties: Readonly<Record<string, string>>;
  hints: SchedulerHints;
  way: (typeof DRAIN_WAYS)[number];
}

export type KeyKind = keyof KeyValues;

interface Key<Kind extends KeyKind = KeyKind> {
  readonly holds: Kind;
  readonly required?: true;
  /** The word before its value when the request is told, as in "resize a to big". */
  readonly after?: string;
}

interface Row {
  /** What it does, after `VERB TARGET` in the REPL's help. */
  readonly help: string;
  /** About how many steps it takes, for each server if it makes several. Searches are sized by this. */
  readonly steps: number;
  /** Its target is gone afterwards. */
  readonly removes?: true;
  /** A scenario with such a request is one with moves: it has their actors, properties and outcome keys. */
  readonly isMove?: true;
}

/** The one verb that names what is not there yet. Its keys say what to make. */
interface CreatingRow extends Row {
  readonly target: 'new server';
  readonly keys: Readonly<Record<string, Key>>;
  readonly generated: { readonly weight: number };
}

/** The one verb that is no request to Nova: a client makes its requests. */
interface ClientRow extends Row {
  readonly target: 'host';
  readonly keys: Readonly<Record<string, Key>>;
}

/** How `arbitraryScenario` uses a verb. */
interface Generated {
  /** The name by which it is asked for. Verbs that undo each other share one. */
  readonly kind: string;
  /** The share of scenarios that may use this kind. */
  readonly percent: number;
  /** How often it is drawn, against the other verbs. */
  readonly weight: number;
  readonly onlyIfAsked?: true;
}

interface ActingRow extends Row {
  readonly target: 'server' | 'host' | 'service';
  /** Each is told, since requests that differ must differ in their labels. The required ones come first. */
  readonly keys?: Readonly<Record<string, Key<Referent> & { readonly after: string }>>;
  readonly generated: Generated;
}

const SERVICE_STATUS = { kind: 'disable', percent: 15, weight: 3 } as const;
const BREAKAGE = { kind: 'break', percent: 45, weight: 1 } as const;

const OUTAGE = { kind: 'outage', percent: 50, weight: 4, onlyIfAsked: true } as const;
const RESIZE = { kind: 'resize', percent: 65, weight: 8, onlyIfAsked: true } as const;
const SHELVE = { kind: 'shelve', percent: 40, weight: 8, onlyIfAsked: true } as const;
const NAMED_HOST = { host: { holds: 'host', after: 'to' } } as const;
const MOVE = { target: 'server', isMove: true } as const;

/** The scenarios that a seed generates depend on this order. */
export const VERBS = {
  boot: {
    target: 'new server',
    keys: {
      flavor: { holds: 'flavor', required: true },
      group: { holds: 'group', after: 'in' },
      availability_zone: { holds: 'zone', after: 'at' },
      project_id: { holds: 'name' },
      image_properties: { holds: 'properties' },
      scheduler_hints: { holds: 'hints' },
      count: { holds: 'count' },
      min_count: { holds: 'count' },
      volume: { holds: 'flag' },
    },
    help: 'request a server',
    steps: 55,
    generated: { weight: 20 },
  },
  delete: {
    target: 'server',
    removes: true,
    help: 'delete a server',
    steps: 10,
    generated: { kind: 'delete', percent: 65, weight: 14 },
  },
  audit: {
    target: 'host',
    help: "start a host's resource audit",
    steps: 10,
    generated: { kind: 'audit', percent: 30, weight: 6 },
  },
  disable: { target: 'host', help: "disable a host's compute service", steps: 10, generated: SERVICE_STATUS },
  enable: { target: 'host', help: "enable a host's compute service", steps: 10, generated: SERVICE_STATUS },
  break: { target: 'host', help: "make a host's spawns fail", steps: 10, generated: BREAKAGE },
  repair: { target: 'host', help: "make a host's spawns work again", steps: 10, generated: BREAKAGE },
  restart: {
    target: 'service',
    help: 'restart the scheduler, the conductor or a host',
    steps: 10,
    generated: { kind: 'restart', percent: 70, weight: 3, onlyIfAsked: true },
  },
  resize: {
    ...MOVE,
    keys: { flavor: { holds: 'flavor', required: true, after: 'to' } },
    help: 'resize a server, which then waits in VERIFY_RESIZE',
    steps: 85,
    generated: RESIZE,
  },
  migrate: {
    ...MOVE,
    keys: NAMED_HOST,
    help: 'migrate a server cold, which then waits in VERIFY_RESIZE',
    steps: 85,
    generated: RESIZE,
  },
  confirm: { ...MOVE, help: 'confirm a resize or cold migration', steps: 35, generated: RESIZE },
  revert: { ...MOVE, help: 'revert a resize or cold migration', steps: 40, generated: RESIZE },
  live_migrate: {
    ...MOVE,
    keys: NAMED_HOST,
    help: 'migrate a server live',
    steps: 85,
    generated: { kind: 'live_migrate', percent: 45, weight: 8, onlyIfAsked: true },
  },
  evacuate: {
    ...MOVE,
    keys: NAMED_HOST,
    help: 'rebuild elsewhere a server whose host is down',
    steps: 60,
    generated: { ...OUTAGE, weight: 8 },
  },
  shelve: { ...MOVE, help: 'shelve a server, which frees its host', steps: 30, generated: SHELVE },
  unshelve: { ...MOVE, help: 'unshelve a server', steps: 45, generated: SHELVE },
  down: { target: 'host', isMove: true, help: 'take a host down', steps: 2, generated: OUTAGE },
  up: { target: 'host', isMove: true, help: 'start a host that is down', steps: 30, generated: OUTAGE },
  drain: {
    target: 'host',
    isMove: true,
    keys: { how: { holds: 'way', after: 'by' }, parallelism: { holds: 'count' } },
    help: 'move each server off a host',
    steps: 100,
  },
} as const satisfies { boot: CreatingRow; drain: ClientRow } & Record<string, CreatingRow | ClientRow | ActingRow>;

export type Verb = keyof typeof VERBS;
/** A verb whose request acts on what is there already. */
export type ActingVerb = Exclude<Verb, 'boot' | 'drain'>;

export const VERB_NAMES = Object.keys(VERBS) as readonly Verb[];
export const ACTING_VERBS: readonly ActingVerb[] = VERB_NAMES.filter((verb) => verb !== 'boot' && verb !== 'drain');

export function verbRow(verb: ActingVerb): ActingRow;
export function verbRow(verb: Verb): ActingRow | CreatingRow | ClientRow;
export function verbRow(verb: Verb): ActingRow | CreatingRow | ClientRow {
  return VERBS[verb];
}

export function keysOf(verb: ActingVerb): [string, Key<Referent>][];
export function keysOf(verb: Verb): [string, Key][];
export function keysOf(verb: Verb): [string, Key][] {
  return Object.entries<Key>(verbRow(verb).keys ?? {});
}

export const isVerb = (word: string): word is Verb => Object.hasOwn(VERBS, word);

type ValueOf<Row> = Row extends Key ? KeyValues[Row['holds']] : never;
type Values<Keys> = {
  readonly [Name in keyof Keys as Keys[Name] extends { required: true } ? Name : never]: ValueOf<Keys[Name]>;
} & {
  readonly [Name in keyof Keys as Keys[Name] extends { required: true } ? never : Name]?: ValueOf<Keys[Name]>;
};

/** The further keys of a verb's requests. */
export type Details<V extends Verb> = (typeof VERBS)[V] extends { keys: infer Keys } ? Values<Keys> : unknown;

/** A request as a scenario writes it, such as `{ delete: 'a' }`. */
export type EntryOf<V extends Verb> = { [Each in V]: { readonly [Key in Each]: string } & Details<Each> }[V];
