import fc from 'fast-check';
import { serverNames } from '../../src/scenario/resolve.ts';
import type { Boot, Phase, RequestEntry, Scenario } from '../../src/scenario/types.ts';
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

type Verb = 'delete' | 'audit' | 'disable' | 'enable' | 'break' | 'repair' | 'restart';
type Draft = BootDraft | { readonly verb: Verb; readonly target: number };
type Cloud = Pick<Scenario, 'hosts' | 'groups' | 'servers'>;

const BOOT_WEIGHT = 20;
const VERBS: readonly (readonly [Verb, OperationKind, weight: number])[] = [
  ['delete', 'delete', 14],
  ['audit', 'audit', 6],
  ['disable', 'disable', 3],
  ['enable', 'disable', 3],
  ['break', 'break', 1],
  ['repair', 'break', 1],
  ['restart', 'restart', 3],
];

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
  const others = VERBS.filter(([, kind]) => operations.includes(kind)).map(([verb, , weight]) => ({
    arbitrary: position.map((target): Draft => ({ verb, target })),
    weight,
  }));
  const draft = fc.oneof({ arbitrary: boot as fc.Arbitrary<Draft>, weight: BOOT_WEIGHT }, ...others);
  // Identical requests rank the hosts alike, which is where most races start.
  const burst = fc.tuple(boot, fc.integer({ min: 2, max: 4 })).map(([each, size]) => Array<Draft>(size).fill(each));
  // One server is deleted while one like it wants the room.
  const churn = boot.map((each): Draft[] => [each, each, { verb: 'delete', target: 0 }]);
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

/** Gives the drafts their names. A boot beyond `maxServers` and a delete with nothing to delete are left out. */
export function stepsOf(drafts: readonly (readonly Draft[])[], cloud: Cloud, maxServers: number): Phase[] {
  const hostNames = cloud.hosts.map(({ name }) => name);
  // Newest first, so that the likeliest delete is of a server still being built.
  const undeleted = cloud.servers.map(({ name }) => name);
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
    if (draft.verb === 'delete') {
      return undeleted.splice(draft.target % undeleted.length, 1).map((server) => ({ delete: server }));
    }
    const targets = draft.verb === 'restart' ? ['scheduler', 'conductor', ...hostNames] : hostNames;
    return [{ [draft.verb]: at(targets, draft.target) } as RequestEntry];
  };
  return drafts.flatMap((together): Phase[] => {
    const bootsFirst = together.toSorted((a, b) => Number(b.verb === 'boot') - Number(a.verb === 'boot'));
    const parallel = bootsFirst.flatMap(requestOf);
    return parallel.length > 1 ? [{ parallel }] : parallel;
  });
}
