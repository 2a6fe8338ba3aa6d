import type { Choice } from '../kernel/choice.ts';
import {
  isBatch,
  isBoot,
  isMove,
  membersOf,
  namesOf,
  type Reference,
  referencesOf,
  requestsOf,
  serverNames,
  stepOf,
} from '../scenario/requests.ts';
import { resolveSettings } from '../scenario/resolve.ts';
import type { Batch, Boot, RequestEntry, Scenario, ServerEntry } from '../scenario/types.ts';
import { type Referent, SERVICES } from '../scenario/verbs.ts';

/** A kind of thing that a scenario can do with fewer of. */
export interface Dimension {
  size(scenario: Scenario): number;
  /** The scenario without those numbered from `start` up to `end`. It may refer to what is gone: see `tidy`. */
  without(scenario: Scenario, start: number, end: number): Scenario;
}

const allRequests = ({ steps }: Scenario): RequestEntry[] => steps.flatMap(requestsOf);
const boots = (scenario: Scenario): Boot[] => allRequests(scenario).filter(isBoot);

export function mapRequests(scenario: Scenario, change: (request: RequestEntry) => RequestEntry[]): Scenario {
  const changed = (member: RequestEntry | Batch): (RequestEntry | Batch)[] =>
    isBatch(member) ? [{ ...member, parallel: member.parallel.flatMap(change) }] : change(member);
  const steps = scenario.steps.flatMap((step) => stepOf(membersOf(step).flatMap(changed)));
  return { ...scenario, steps };
}

function filterEntries<Value>(
  record: Readonly<Record<string, Value>>,
  keep: Set<string | undefined>,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([name]) => keep.has(name)));
}

const requests: Dimension = {
  size: (scenario) => allRequests(scenario).length,
  without(scenario, start, end) {
    let index = -1;
    return mapRequests(scenario, (request) => (++index >= start && index < end ? [] : [request]));
  },
};

/** A multi-create keeps two servers, since a single one would be named differently. */
const siblings: Dimension = {
  size: (scenario) => boots(scenario).reduce((sum, { count = 1 }) => sum + Math.max(count - 2, 0), 0),
  without(scenario, start, end) {
    let offset = 0;
    return mapRequests(scenario, (request) => {
      if (!isBoot(request) || (request.count ?? 1) <= 2) return [request];
      const spare = (request.count ?? 1) - 2;
      const dropped = Math.max(0, Math.min(end, offset + spare) - Math.max(start, offset));
      offset += spare;
      const count = 2 + spare - dropped;
      return [{ ...request, count, ...(request.min_count && { min_count: Math.min(request.min_count, count) }) }];
    });
  },
};

const initialServers: Dimension = {
  size: ({ servers }) => servers.length,
  without: (scenario, start, end) => ({ ...scenario, servers: scenario.servers.toSpliced(start, end - start) }),
};

const hosts: Dimension = {
  size: (scenario) => scenario.hosts.length,
  without: (scenario, start, end) => ({ ...scenario, hosts: scenario.hosts.toSpliced(start, end - start) }),
};

const faults: Dimension = {
  size: (scenario) => Object.keys(scenario.faults).length,
  without: (scenario, start, end) => ({
    ...scenario,
    faults: Object.fromEntries(Object.entries(scenario.faults).toSpliced(start, end - start)),
  }),
};

const workers: Dimension = {
  size: (scenario) => resolveSettings(scenario).scheduler.workers - 1,
  without(scenario, start, end) {
    const scheduler = { ...scenario.config.scheduler, workers: workers.size(scenario) + 1 - (end - start) };
    return { ...scenario, config: { ...scenario.config, scheduler } };
  },
};

/** A move that leaves the choice of host to the scheduler, or a cold migration for a resize. */
function plainer(request: RequestEntry): RequestEntry | undefined {
  if ('resize' in request) return { migrate: request.resize };
  if (!isMove(request) || !('host' in request)) return undefined;
  const { host: _named, ...unnamed } = request;
  return unnamed;
}

const detailsOfMoves: Dimension = {
  size: (scenario) => allRequests(scenario).filter(plainer).length,
  without(scenario, start, end) {
    let index = -1;
    return mapRequests(scenario, (request) => {
      const plain = plainer(request);
      return [plain && ++index >= start && index < end ? plain : request];
    });
  },
};

/**
 * The boots that come before the step of the first move. Each can give way to servers that are there at the start, on
 * the hosts where they landed in a known run.
 */
export function stageBoots(landings: ReadonlyMap<string, string>): Dimension {
  const hasLanded = (boot: Boot): boolean => serverNames(boot).every((name) => landings.has(name));
  const staging = ({ steps }: Scenario): Boot[] => {
    const first = steps.findIndex((step) => requestsOf(step).some(isMove));
    return steps.slice(0, Math.max(first, 0)).flatMap(requestsOf).filter(isBoot).filter(hasLanded);
  };
  const residentsFor = (boot: Boot): ServerEntry[] => {
    const { flavor, group, project_id, image_properties, volume } = boot;
    const kept = {
      ...(group && { group }),
      ...(project_id && { project_id }),
      ...(image_properties && { image_properties }),
      ...(volume && { volume }),
    };
    return serverNames(boot).map((name) => ({ name, flavor, host: landings.get(name) as string, ...kept }));
  };
  return {
    size: (scenario) => staging(scenario).length,
    without(scenario, start, end) {
      const settled = staging(scenario).slice(start, end);
      const { steps } = mapRequests(scenario, (request) => (settled.includes(request as Boot) ? [] : [request]));
      return { ...scenario, steps, servers: [...scenario.servers, ...settled.flatMap(residentsFor)] };
    },
  };
}

export const DIMENSIONS: readonly Dimension[] = [
  requests,
  siblings,
  initialServers,
  detailsOfMoves,
  hosts,
  faults,
  workers,
];

/** A request's label says what it names, so the choices of a run are renamed for a scenario whose requests name less. */
export function renamedFor(smaller: Scenario, scenario: Scenario, choices: readonly Choice[]): readonly Choice[] {
  const left = new Set(allRequests(smaller).map((request) => namesOf(request).label));
  const names = new Map(
    allRequests(scenario).flatMap((request) => {
      const [{ label }, plain] = [namesOf(request), plainer(request)];
      return plain && !left.has(label) && left.has(namesOf(plain).label)
        ? [[label, namesOf(plain).label] as const]
        : [];
    }),
  );
  if (names.size === 0) return choices;
  return choices.map((choice) => {
    const name = names.get(choice.thread) ?? choice.thread;
    if (name === choice.thread) return choice;
    return { ...choice, thread: name, ...(choice.kind === 'request' && { what: name }) };
  });
}

/** Drops what refers to a host or server that is gone, and what nothing refers to any more. */
export function tidy(scenario: Scenario): Scenario {
  const hostNames = new Set(scenario.hosts.map(({ name }) => name));
  const servers = scenario.servers.filter(({ host }) => hostNames.has(host));
  const serverSet = new Set([...servers.map(({ name }) => name), ...boots(scenario).flatMap(serverNames)]);
  const left: Partial<Record<Referent, ReadonlySet<string>>> = {
    server: serverSet,
    host: hostNames,
    service: new Set([...SERVICES, ...hostNames]),
  };
  const isLeft = ({ kind, name }: Reference): boolean => left[kind]?.has(name) ?? true;
  const { steps } = mapRequests(scenario, (request) => (referencesOf(request).every(isLeft) ? [request] : []));
  const references = steps.flatMap(requestsOf).flatMap(referencesOf);
  const used = (kind: 'flavor' | 'group'): Set<string | undefined> =>
    new Set([
      ...servers.map((server) => server[kind]),
      ...references.filter((each) => each.kind === kind).map(({ name }) => name),
    ]);
  const aggregates = Object.entries(scenario.aggregates).map(
    ([name, entry]) => [name, { ...entry, hosts: entry.hosts.filter((host) => hostNames.has(host)) }] as const,
  );
  return {
    ...scenario,
    servers,
    steps,
    aggregates: Object.fromEntries(aggregates),
    flavors: filterEntries(scenario.flavors, used('flavor')),
    groups: filterEntries(scenario.groups, used('group')),
  };
}
