import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { RATIOS } from '../nova/options.ts';
import { checkHardware } from './hardware.ts';
import { LIMITS } from './limits.ts';
import type { Path, Problems } from './problems.ts';
import type { WrittenScenario } from './schema.ts';
import type { AggregateEntry, HostEntry, Scenario } from './types.ts';
import { checkZoneName } from './zones.ts';

function checkHost(host: HostEntry, path: Path, problems: Problems): void {
  checkZoneName(host.availability_zone, [...path, 'availability_zone'], problems);
  const totals = [
    ['reserved_host_cpus', host.vcpus],
    ['reserved_host_memory_mb', host.memory_mb],
    ['reserved_host_disk_mb', host.disk_gb * 1024],
  ] as const;
  for (const [key, total] of totals) {
    if ((host[key] ?? 0) > total) problems.error([...path, key], `${key} is more than the host's total of ${total}.`);
  }
  for (const [index, triple] of (host.supported_instances ?? []).entries()) {
    if (triple.length === 3) continue;
    problems.error([...path, 'supported_instances', index], 'expected [architecture, hypervisor type, VM mode].');
  }
}

/** Writes out counted hosts. In an aggregate, the name of a counted entry stands for all its hosts. */
export function readFleet(written: WrittenScenario, problems: Problems): Pick<Scenario, 'hosts' | 'aggregates'> {
  const total = written.hosts.reduce((sum, { count = 1 }) => sum + count, 0);
  if (total > LIMITS.hosts) problems.abort(['hosts'], `${total} hosts are more than the limit of ${LIMITS.hosts}.`);

  const hosts = new Map<string, HostEntry>();
  const series = new Map<string, string[]>();
  for (const [index, { count, ...entry }] of written.hosts.entries()) {
    checkHost(entry, ['hosts', index], problems);
    checkHardware(entry, written.release ?? 'zed', ['hosts', index], problems);
    // As in Nova, a ratio of 0 is unset.
    for (const ratio of RATIOS) if (entry[ratio] === 0) delete entry[ratio];
    const names = count ? Array.from({ length: count }, (_, offset) => `${entry.name}-${offset + 1}`) : [entry.name];
    const taken = names.find((name) => hosts.has(name));
    if (taken !== undefined)
      problems.error(['hosts', index, 'name'], `there is already a host named ${quoted(taken)}.`);
    for (const name of names) hosts.set(name, { ...entry, name });
    if (count) series.set(entry.name, names);
  }

  let members = 0;
  const aggregates = Object.entries(written.aggregates ?? {}).map(([name, entry]): [string, AggregateEntry] => {
    const listed = entry.hosts.flatMap((host, index) => {
      const path = ['aggregates', name, 'hosts', index];
      const meant = hosts.has(host) ? [host] : (series.get(host) ?? []);
      if (meant.length === 0) problems.error(path, () => unknownName('host', host, hosts.keys()));
      members += meant.length;
      if (members > LIMITS.aggregateMembers) {
        problems.abort(path, `the aggregates list more than the limit of ${LIMITS.aggregateMembers} hosts in all.`);
      }
      return meant;
    });
    return [name, { ...entry, hosts: [...new Set(listed)] }];
  });
  return { hosts: [...hosts.values()], aggregates: Object.fromEntries(aggregates) };
}
