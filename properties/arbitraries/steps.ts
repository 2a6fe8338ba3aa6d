import fc from 'fast-check';
import { serverNames } from '../../src/scenario/requests.ts';
import type { Boot, Phase, RequestEntry, Scenario } from '../../src/scenario/types.ts';
import {
  ACTING_VERBS,
  type ActingVerb,
  keysOf,
  type Referent,
  SERVICES,
  VERBS,
  verbRow,
} from '../../src/scenario/verbs.ts';
import { at, mostly, oneOrMore, position, withoutUndefined } from './draws.ts';
import { arbitrarySize, type Size } from './fleet.ts';
import type { Bounds, OperationKind } from './options.ts';

interface BootDraft {
  readonly verb: 'boot';
  readonly flavor: Size;
  readonly group: number | undefined;
  readonly count: number | undefined;
  readonly zoneOf: number | undefined;
  readonly forcedOn: number | undefined;
  readonly project_id: string | undefined;
}

interface ActingDraft {
  readonly verb: ActingVerb;
  readonly target: number;
  /** What each of the verb's keys refers to, if it is given. */
  readonly details: readonly (number | undefined)[];
}

type Draft = BootDraft | ActingDraft;
type Cloud = Pick<Scenario, 'hosts' | 'flavors' | 'groups' | 'servers'>;

function arbitraryActing(verb: ActingVerb): fc.Arbitrary<Draft> {
  const details = keysOf(verb).map(([, { required }]) => (required ? position : mostly(undefined, 1, position)));
  return fc.tuple(position, ...details).map(([target, ...details]) => ({ verb, target, details }));
}

export function arbitraryDrafts({ operations }: Bounds): fc.Arbitrary<Draft[][]> {
  const detail = (kind: OperationKind, odds: number, value: fc.Arbitrary<number>): fc.Arbitrary<number | undefined> =>
    operations.includes(kind) ? mostly(undefined, odds, value) : fc.constant(undefined);
  const boot = fc.record<BootDraft>({
    verb: fc.constant('boot'),
    flavor: arbitrarySize,
    group: fc.option(position, { nil: undefined, freq: 6 }),
    count: detail('multi-create', 2, fc.integer({ min: 2, max: 3 })),
    zoneOf: detail('zone', 2, position),
    forcedOn: detail('force-host', 1, position),
    project_id: mostly(undefined, 12, fc.constant('beta')),
  });
  const others = ACTING_VERBS.filter((verb) => operations.includes(VERBS[verb].generated.kind)).map((verb) => ({
    arbitrary: arbitraryActing(verb),
    weight: VERBS[verb].generated.weight,
  }));
  const draft = fc.oneof({ arbitrary: boot as fc.Arbitrary<Draft>, weight: VERBS.boot.generated.weight }, ...others);
  // Identical requests rank the hosts alike, which is where most races start.
  const burst = fc.tuple(boot, fc.integer({ min: 2, max: 4 })).map(([each, size]) => Array<Draft>(size).fill(each));
  // One server is deleted while one like it wants the room.
  const churn = boot.map((each): Draft[] => [each, each, { verb: 'delete', target: 0, details: [] }]);
  const opening = operations.includes('delete')
    ? fc.oneof({ arbitrary: burst, weight: 2 }, { arbitrary: churn, weight: 1 })
    : burst;
  const step = fc.tuple(mostly([], 1, opening), fc.array(draft, { maxLength: 4 })).map((parts) => parts.flat());
  return oneOrMore(step, 3);
}

function bootOf(draft: BootDraft, name: string, room: number, { hosts, groups }: Cloud): Boot {
  const zone = (host: number): string => at(hosts, host).availability_zone ?? 'nova';
  const { flavor, group, zoneOf, forcedOn, project_id } = draft;
  const forced = forcedOn === undefined ? undefined : `${zone(forcedOn)}:${at(hosts, forcedOn).name}`;
  const count = Math.min(draft.count ?? 1, room);
  return withoutUndefined({
    boot: name,
    flavor,
    group: group === undefined ? undefined : at(Object.keys(groups), group),
    count: count > 1 ? count : undefined,
    availability_zone: forced ?? (zoneOf === undefined ? undefined : zone(zoneOf)),
    project_id,
  });
}

/** Gives the drafts their names. A boot beyond `maxServers` and a request with nothing to name are left out. */
export function stepsOf(drafts: readonly (readonly Draft[])[], cloud: Cloud, maxServers: number): Phase[] {
  const hostNames = cloud.hosts.map(({ name }) => name);
  // Newest first, so that the likeliest delete is of a server still being built.
  const undeleted = cloud.servers.map(({ name }) => name);
  const names: Record<Referent, string[]> = {
    server: undeleted,
    host: hostNames,
    service: [...SERVICES, ...hostNames],
    flavor: Object.keys(cloud.flavors),
    group: Object.keys(cloud.groups),
  };
  let total = undeleted.length;
  let boots = 0;
  const requestOf = (draft: Draft): RequestEntry[] => {
    if (draft.verb === 'boot') {
      if (total >= maxServers) return [];
      const boot = bootOf(draft, `s${++boots}`, maxServers - total, cloud);
      total += boot.count ?? 1;
      undeleted.unshift(...serverNames(boot));
      return [boot];
    }
    const { target, removes } = verbRow(draft.verb);
    const keys = keysOf(draft.verb);
    const needed = [target, ...keys.flatMap(([, { holds, required }]) => (required ? holds : []))];
    if (needed.some((kind) => names[kind].length === 0)) return [];
    const name = at(names[target], draft.target);
    const details = keys.map(([key, { holds }], index) => {
      const chosen = draft.details[index];
      return [key, chosen === undefined ? undefined : at(names[holds], chosen)];
    });
    if (removes) names[target].splice(names[target].indexOf(name), 1);
    return [withoutUndefined({ [draft.verb]: name, ...Object.fromEntries(details) })];
  };
  return drafts.flatMap((together): Phase[] => {
    const bootsFirst = together.toSorted((a, b) => Number(b.verb === 'boot') - Number(a.verb === 'boot'));
    const parallel = bootsFirst.flatMap(requestOf);
    return parallel.length > 1 ? [{ parallel }] : parallel;
  });
}
