import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { releaseOf } from '../nova/releases.ts';
import { refusalOfKey } from './hardware.ts';
import { LIMITS } from './limits.ts';
import type { Path, Problems } from './problems.ts';
import { isBoot, isMove, referencesOf, removes, serverNames, verbOf } from './requests.ts';
import { resolveSettings } from './resolve.ts';
import { SERVER_HINTS, type WrittenBoot, type WrittenPhase, type WrittenRequest } from './schema.ts';
import type { Batch, Boot, Phase, RequestEntry, Scenario } from './types.ts';
import { type Referent, SERVICES } from './verbs.ts';
import { splitZone, zonesInUse } from './zones.ts';

type Placed = readonly [WrittenRequest, Path];
type Names = ReadonlySet<string> | ReadonlyMap<string, unknown>;

interface Known {
  readonly hosts: Names;
  readonly flavors: Names;
  readonly groups: Names;
  readonly zones: Names;
  /** The step that boots each server; -1 for those there at the start. */
  readonly servers: Map<string, number>;
}

/** Migrations are named `SERVER/N`, and share Placement's consumers with the servers. */
const MIGRATION_NUMBER = /\/[1-9]\d*$/;

const limitOf = (step: WrittenPhase): number | undefined => ('parallelism' in step ? step.parallelism : undefined);

function placed(step: WrittenPhase, path: Path, problems: Problems): Placed[] {
  if (!('parallel' in step)) return [[step, path]];
  return step.parallel.flatMap((member, index) => {
    const place = [...path, 'parallel', index];
    if (step.parallelism !== undefined && limitOf(member) !== undefined) {
      problems.error(
        [...place, 'parallelism'],
        'the parallelism of the whole step covers this too. Keep one of the two.',
      );
    }
    return placed(member, place, problems);
  });
}

function need(kind: string, word: string | undefined, names: Names, path: Path, problems: Problems): void {
  if (word !== undefined && !names.has(word)) problems.error(path, () => unknownName(kind, word, names.keys()));
}

function checkHintsAndZone(boot: Boot, path: Path, known: Known, problems: Problems): void {
  for (const hint of SERVER_HINTS) {
    for (const [index, server] of (boot.scheduler_hints?.[hint] ?? []).entries()) {
      need('server', server, known.servers, [...path, 'scheduler_hints', hint, index], problems);
    }
  }
  if (boot.availability_zone === undefined) return;
  const place = [...path, 'availability_zone'];
  const { zone, host } = splitZone(boot.availability_zone);
  const colons = boot.availability_zone.split(':').length - 1;
  if (colons > 2 || (colons > 0 && host === undefined)) {
    problems.error(place, 'availability_zone must be zone, zone:host, :host or zone:host:node.');
  } else if (host === undefined) need('zone', zone, known.zones, place, problems);
  else need('host', host, known.hosts, place, problems);
}

function checkService(service: string, place: Path, { hosts }: Known, problems: Problems): void {
  if (SERVICES.includes(service) && hosts.has(service)) {
    problems.error(place, `${quoted(service)} is both a service and a host. Rename the host.`);
  } else if (!SERVICES.includes(service) && !hosts.has(service)) {
    problems.error(place, () => unknownName('service or host', service, [...SERVICES, ...hosts.keys()]));
  }
}

function checkRequest([request, path]: Placed, step: number, known: Known, problems: Problems): void {
  const { servers: server, hosts: host, flavors: flavor, groups: group } = known;
  const names: Record<Exclude<Referent, 'service'>, Names> = { server, host, flavor, group };
  for (const { key, kind, name } of referencesOf(request)) {
    const place = [...path, key];
    if (kind === 'service') checkService(name, place, known, problems);
    else need(kind, name, names[kind], place, problems);
    if (kind === 'server' && (known.servers.get(name) ?? -1) > step) {
      const use = removes(request) ? 'deleted' : 'named';
      problems.error(place, `server ${quoted(name)} is ${use} before the step that boots it.`);
    }
  }
  if (isBoot(request)) checkHintsAndZone(request, path, known, problems);
}

function limited(parallel: (RequestEntry | Batch)[], parallelism: number | undefined): (RequestEntry | Batch)[] {
  return parallelism === undefined ? parallel : [{ parallel: parallel as RequestEntry[], parallelism }];
}

function withoutBursts(step: WrittenPhase): (RequestEntry | Batch)[] {
  if ('parallel' in step) return limited(step.parallel.flatMap(withoutBursts), step.parallelism);
  if (!('burst' in step)) return [step];
  const { burst, parallelism, ...boot } = step;
  return limited(
    serverNames({ boot: boot.boot, count: burst }).map((name) => ({ ...boot, boot: name })),
    parallelism,
  );
}

export function writtenOut(step: WrittenPhase): Phase {
  const parallel = withoutBursts(step);
  const [first] = parallel;
  return ('parallel' in step && step.parallelism === undefined) || parallel.length > 1 || first === undefined
    ? { parallel }
    : first;
}

/** Checks the names that servers and steps declare and use, and writes out bursts. */
export function readSteps(
  cloud: Omit<Scenario, 'steps'>,
  steps: readonly WrittenPhase[],
  pathOf: (step: number) => Path,
  problems: Problems,
): Phase[] {
  const defaultZone = resolveSettings(cloud).DEFAULT.default_availability_zone;
  const known: Known = {
    hosts: new Set(cloud.hosts.map((host) => host.name)),
    flavors: new Set(Object.keys(cloud.flavors)),
    groups: new Set(Object.keys(cloud.groups)),
    zones: zonesInUse(cloud.hosts, cloud.aggregates, defaultZone, problems),
    servers: new Map(),
  };
  let total = 0;
  const likeMigrations: (readonly [string, Path])[] = [];
  const declare = (boot: string, count: number, step: number, path: Path): void => {
    total += count;
    if (total > LIMITS.servers) problems.abort(path, `there are more servers than the limit of ${LIMITS.servers}.`);
    const names = serverNames({ boot, count });
    const taken = names.find((name) => known.servers.has(name));
    if (taken !== undefined) problems.error(path, `there is already a server named ${quoted(taken)}.`);
    for (const name of names) if (!known.servers.has(name)) known.servers.set(name, step);
    if (count === 1 && MIGRATION_NUMBER.test(boot)) likeMigrations.push([boot, path]);
  };
  for (const [index, server] of cloud.servers.entries()) {
    declare(server.name, 1, -1, ['servers', index, 'name']);
    need('flavor', server.flavor, known.flavors, ['servers', index, 'flavor'], problems);
    need('host', server.host, known.hosts, ['servers', index, 'host'], problems);
    need('group', server.group, known.groups, ['servers', index, 'group'], problems);
    need('zone', server.availability_zone, known.zones, ['servers', index, 'availability_zone'], problems);
  }
  const requests = steps.map((step, index) => placed(step, pathOf(index), problems));
  for (const [step, together] of requests.entries()) {
    for (const [request, path] of together) {
      if (!isBoot(request)) continue;
      const { boot, count, burst }: WrittenBoot = request;
      declare(boot, count ?? burst ?? 1, step, [...path, 'boot']);
    }
  }
  const booted = [...cloud.servers.map((server, index) => [server, ['servers', index]] as const), ...requests.flat()];
  for (const [entry, path] of booted) {
    for (const key of ['volume', 'min_count'].filter((each) => each in entry)) {
      const refusal = refusalOfKey(key, cloud.release);
      if (refusal) problems.error([...path, key], refusal);
    }
  }
  const move = requests.flat().find(([request]) => isMove(request));
  if ((move || cloud.moves) && !releaseOf(cloud.release).has.moves) {
    const reason = 'Nova moved servers in other ways before Victoria, and those are not modelled';
    problems.error(
      move?.[1] ?? ['moves'],
      `${move ? verbOf(move[0]) : 'moves'} cannot be used with the release ${cloud.release}: ${reason}. Use victoria or later.`,
    );
  }
  for (const [name, path] of move || cloud.moves ? likeMigrations : []) {
    const owner = name.replace(MIGRATION_NUMBER, '');
    if (!known.servers.has(owner)) continue;
    problems.error(
      path,
      `with moves, ${quoted(name)} names a migration of ${quoted(owner)}. Rename one of the servers.`,
    );
  }
  for (const [step, together] of requests.entries()) {
    for (const request of together) checkRequest(request, step, known, problems);
  }
  return steps.map(writtenOut);
}
