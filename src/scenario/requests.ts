// Reads the requests of a scenario's steps by the rows of their verbs.

import type { Batch, Boot, Drain, Phase, RequestEntry, Scenario, Together } from './types.ts';
import { type Details, isVerb, keysOf, REFERENTS, type Referent, type Verb, verbRow } from './verbs.ts';

export type ParsedRequest<V extends Verb = Verb> = {
  [Each in V]: { readonly verb: Each; readonly target: string; readonly details: Details<Each> };
}[V];

/** A name in a request that stands for something else in the scenario. */
export interface Reference {
  readonly key: string;
  readonly kind: Referent;
  readonly name: string;
}

export const isParallel = (step: Phase): step is Batch | Together => 'parallel' in step;

export const isBatch = (step: Phase): step is Batch => isParallel(step) && step.parallelism !== undefined;

export function requestsOf(step: Phase): readonly RequestEntry[] {
  return isParallel(step) ? step.parallel.flatMap(requestsOf) : [step];
}

/** What is set going when a step begins. */
export function membersOf(step: Phase): readonly (RequestEntry | Batch)[] {
  return isParallel(step) && !isBatch(step) ? step.parallel : [step];
}

/** The step of these members, or none. A limit that holds nothing back is dropped. */
export function stepOf(members: readonly (RequestEntry | Batch)[]): Phase[] {
  const isIdle = ({ parallel, parallelism }: Batch): boolean =>
    parallel.length <= parallelism && !parallel.some(isDrain);
  const parallel = members.flatMap<RequestEntry | Batch>((each) =>
    isBatch(each) && isIdle(each) ? each.parallel : each,
  );
  return parallel.length > 1 ? [{ parallel }] : parallel;
}

/** Whether a client sends some of its requests. */
export const hasClient = (step: Phase): boolean => membersOf(step).some((each) => isBatch(each) || isDrain(each));

export function serverNames({ boot, count = 1 }: Pick<Boot, 'boot' | 'count'>): string[] {
  return count === 1 ? [boot] : Array.from({ length: count }, (_, index) => `${boot}-${index + 1}`);
}

export function verbOf(entry: RequestEntry): Verb {
  const verb = Object.keys(entry).find(isVerb);
  if (verb === undefined) throw new Error(`the request ${JSON.stringify(entry)} has no verb`);
  return verb;
}

export const isBoot = (entry: RequestEntry): entry is Boot => verbOf(entry) === 'boot';

export const isDrain = (entry: RequestEntry): entry is Drain => verbOf(entry) === 'drain';

export const wayOf = ({ how = 'live_migrate' }: Pick<Drain, 'how'>): NonNullable<Drain['how']> => how;

export const drainMove = (drain: Drain, server: string): RequestEntry => ({ [wayOf(drain)]: server }) as RequestEntry;

/** All that a drain may ask for these servers, with the confirm of each cold migration. */
export const drainRequests = (drain: Drain, servers: readonly string[]): RequestEntry[] =>
  servers.flatMap((server) => [drainMove(drain, server), ...(drain.how === 'migrate' ? [{ confirm: server }] : [])]);

/** The requests of the steps, and those that their drains may make for these servers. */
export const possibleRequests = ({ steps }: Pick<Scenario, 'steps'>, servers: Iterable<string>): RequestEntry[] => {
  const [listed, all] = [steps.flatMap(requestsOf), [...servers]];
  return [...listed, ...listed.filter(isDrain).flatMap((drain) => drainRequests(drain, all))];
};

export const removes = (entry: RequestEntry): boolean => verbRow(verbOf(entry)).removes === true;

export const isMove = (entry: RequestEntry): boolean => verbRow(verbOf(entry)).isMove === true;

export const hasMoves = ({ steps, moves }: Pick<Scenario, 'steps' | 'moves'>): boolean =>
  moves === true || steps.flatMap(requestsOf).some(isMove);

const valuesOf = (entry: RequestEntry): Readonly<Record<string, unknown>> => entry;

export function parseEntry(entry: RequestEntry): ParsedRequest {
  const verb = verbOf(entry);
  const { [verb]: target, ...details } = valuesOf(entry);
  return { verb, target, details } as ParsedRequest;
}

/** What its target and its keys name. A boot's zone and hints have a syntax of their own, and are not among them. */
export function referencesOf(entry: RequestEntry): Reference[] {
  const verb = verbOf(entry);
  const holdings = [
    [verb, verbRow(verb).target],
    ...keysOf(verb).map(([key, { holds }]) => [key, holds] as const),
  ] as const;
  return holdings.flatMap(([key, holds]) => {
    const kind = REFERENTS.find((referent) => referent === holds);
    const name = valuesOf(entry)[key];
    return kind && typeof name === 'string' ? { key, kind, name } : [];
  });
}

export const serversMadeBy = (request: RequestEntry): string[] => (isBoot(request) ? serverNames(request) : []);

export const serversNamedBy = (request: RequestEntry): string[] =>
  referencesOf(request).flatMap(({ kind, name }) => (kind === 'server' ? name : []));

/** Puts a request about a server off until just after that server's boot. */
export function feasible(order: readonly RequestEntry[]): RequestEntry[] {
  const bootedAt = new Map(order.flatMap((request, index) => serversMadeBy(request).map((name) => [name, index])));
  const placeOf = (request: RequestEntry, index: number): number =>
    Math.max(index, ...serversNamedBy(request).map((name) => (bootedAt.get(name) ?? -1) + 0.5));
  return order
    .map((request, index) => ({ request, place: placeOf(request, index) }))
    .sort((a, b) => a.place - b.place)
    .map(({ request }) => request);
}

/** The servers that it makes, or 1. */
export const sizeOf = (entry: RequestEntry): number => (isBoot(entry) ? (entry.count ?? 1) : 1);

/** Such as "boot a x2 in web" or "delete a". */
export function requestText(entry: RequestEntry): string {
  const { verb, target } = parseEntry(entry);
  const details = keysOf(verb).flatMap(([key, { after }]) => {
    const value = valuesOf(entry)[key];
    return after && value ? `${after} ${value}` : [];
  });
  const limit = isDrain(entry) && entry.parallelism ? [`(${entry.parallelism} at a time)`] : [];
  return [verb, target, ...(sizeOf(entry) > 1 ? [`x${sizeOf(entry)}`] : []), ...details, ...limit].join(' ');
}

export const CLIENT_START = { label: 'start client', thread: 'client' } as const;

/** The names by which a trace knows a request's arrival, and the steps that follow from it. Saved traces match on both. */
export function namesOf(entry: RequestEntry | Batch): { readonly label: string; readonly thread: string } {
  if (isBatch(entry)) return CLIENT_START;
  if (isBoot(entry)) return { label: `boot ${entry.boot}`, thread: entry.boot };
  const label = requestText(entry);
  return { label, thread: label };
}

/**
 * The scenario with more requests in one of its steps, or in a new last one. A request may arrive at any moment
 * of its step, so this covers one that was made while that step ran.
 */
export function withRequests(scenario: Scenario, index: number, requests: readonly (RequestEntry | Batch)[]): Scenario {
  const existing = scenario.steps[index];
  const parallel = [...(existing ? membersOf(existing) : []), ...requests];
  const [only, another] = parallel;
  return { ...scenario, steps: scenario.steps.toSpliced(index, 1, only && !another ? only : { parallel }) };
}
