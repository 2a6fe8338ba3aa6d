import { quoted } from '../base/printable.ts';
import { LIMITS } from './limits.ts';
import { type Path, type Report, unknownName } from './problems.ts';
import { resolveSettings, serverNames } from './resolve.ts';
import { SERVER_HINTS, type WrittenOperation, type WrittenStep } from './schema.ts';
import type { Boot, Operation, Scenario, Step } from './types.ts';
import { splitZone, zonesInUse } from './zones.ts';

const SERVICES = ['scheduler', 'conductor'];

type Placed = readonly [WrittenOperation, Path];
type Names = ReadonlySet<string> | ReadonlyMap<string, unknown>;

interface Known {
  readonly hosts: Names;
  readonly flavors: Names;
  readonly groups: Names;
  readonly zones: Names;
  /** The step that boots each server; -1 for those there at the start. */
  readonly servers: Map<string, number>;
}

function placed(step: WrittenStep, path: Path): Placed[] {
  if (!('parallel' in step)) return [[step, path]];
  return step.parallel.map((operation, index) => [operation, [...path, 'parallel', index]]);
}

function need(kind: string, word: string | undefined, names: Names, path: Path, report: Report): void {
  if (word !== undefined && !names.has(word)) report.error(path, () => unknownName(kind, word, names.keys()));
}

function checkBoot(boot: Boot, path: Path, known: Known, report: Report): void {
  need('flavor', boot.flavor, known.flavors, [...path, 'flavor'], report);
  need('group', boot.group, known.groups, [...path, 'group'], report);
  for (const hint of SERVER_HINTS) {
    for (const [index, server] of (boot.scheduler_hints?.[hint] ?? []).entries()) {
      need('server', server, known.servers, [...path, 'scheduler_hints', hint, index], report);
    }
  }
  if (boot.availability_zone === undefined) return;
  const place = [...path, 'availability_zone'];
  const { zone, host } = splitZone(boot.availability_zone);
  const colons = boot.availability_zone.split(':').length - 1;
  if (colons > 2 || (colons > 0 && host === undefined)) {
    report.error(place, 'availability_zone must be zone, zone:host, :host or zone:host:node.');
  } else if (host === undefined) need('zone', zone, known.zones, place, report);
  else need('host', host, known.hosts, place, report);
}

function checkOperation([operation, path]: Placed, step: number, known: Known, report: Report): void {
  if ('boot' in operation) {
    checkBoot(operation, path, known, report);
    return;
  }
  for (const [action, target] of Object.entries(operation)) {
    const place = [...path, action];
    if (action === 'delete') {
      need('server', target, known.servers, place, report);
      if ((known.servers.get(target) ?? -1) > step) {
        report.error(place, `server ${quoted(target)} is deleted before the step that boots it.`);
      }
    } else if (action !== 'restart') need('host', target, known.hosts, place, report);
    else if (SERVICES.includes(target) && known.hosts.has(target)) {
      report.error(place, `${quoted(target)} is both a service and a host. Rename the host.`);
    } else if (!SERVICES.includes(target) && !known.hosts.has(target)) {
      report.error(place, () => unknownName('service or host', target, [...SERVICES, ...known.hosts.keys()]));
    }
  }
}

function withoutBurst(operation: WrittenOperation): Operation[] {
  if (!('burst' in operation)) return [operation];
  const { burst, ...boot } = operation;
  return serverNames({ boot: boot.boot, count: burst }).map((name) => ({ ...boot, boot: name }));
}

function writtenOut(step: WrittenStep): Step {
  const parallel = ('parallel' in step ? step.parallel : [step]).flatMap(withoutBurst);
  const [first] = parallel;
  return 'parallel' in step || parallel.length > 1 || first === undefined ? { parallel } : first;
}

/** Checks the names that servers and steps declare and use, and writes out bursts. */
export function readSteps(
  cloud: Omit<Scenario, 'steps'>,
  steps: readonly WrittenStep[],
  pathOf: (step: number) => Path,
  report: Report,
): Step[] {
  const defaultZone = resolveSettings(cloud).DEFAULT.default_availability_zone;
  const known: Known = {
    hosts: new Set(cloud.hosts.map((host) => host.name)),
    flavors: new Set(Object.keys(cloud.flavors)),
    groups: new Set(Object.keys(cloud.groups)),
    zones: zonesInUse(cloud.hosts, cloud.aggregates, defaultZone, report),
    servers: new Map(),
  };
  let total = 0;
  const declare = (boot: string, count: number, step: number, path: Path): void => {
    total += count;
    if (total > LIMITS.servers) report.abort(path, `there are more servers than the limit of ${LIMITS.servers}.`);
    const names = serverNames({ boot, count });
    const taken = names.find((name) => known.servers.has(name));
    if (taken !== undefined) report.error(path, `there is already a server named ${quoted(taken)}.`);
    for (const name of names) if (!known.servers.has(name)) known.servers.set(name, step);
  };
  for (const [index, server] of cloud.servers.entries()) {
    declare(server.name, 1, -1, ['servers', index, 'name']);
    need('flavor', server.flavor, known.flavors, ['servers', index, 'flavor'], report);
    need('host', server.host, known.hosts, ['servers', index, 'host'], report);
    need('group', server.group, known.groups, ['servers', index, 'group'], report);
  }
  const operations = steps.map((step, index) => placed(step, pathOf(index)));
  for (const [step, together] of operations.entries()) {
    for (const [operation, path] of together) {
      if ('boot' in operation)
        declare(operation.boot, operation.count ?? operation.burst ?? 1, step, [...path, 'boot']);
    }
  }
  for (const [step, together] of operations.entries()) {
    for (const operation of together) checkOperation(operation, step, known, report);
  }
  return steps.map(writtenOut);
}
