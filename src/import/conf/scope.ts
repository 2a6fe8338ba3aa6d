// Which services and hosts read a file, going by where Kolla and the distributions keep it.

import { basename, dirname, resolve } from 'node:path';
import type { Finding } from './mistakes.ts';
import type { Assignment, ParsedConf } from './parse.ts';
import { isCpuSet, label, type Registered, registered } from './registry.ts';

/** The host of `nova/HOST/nova.conf`. */
export function hostOfFile(path: string): string | undefined {
  const folder = dirname(resolve(path));
  const isInPlace =
    /^nova(-compute)?\.conf$/.test(basename(path)) && basename(dirname(folder)) === 'nova' && !folder.endsWith('.d');
  return isInPlace ? basename(folder) : undefined;
}

type Named = Pick<Registered, 'section' | 'name'>;

/** Those that a scenario can give to each host. */
export const isHostOption = (option: Named): boolean =>
  isCpuSet(option) || (option.section === 'DEFAULT' && /_allocation_ratio$|^reserved_host_/.test(option.name));

/** Those that only a controller's services read. */
export const isControlOption = ({ section, name }: Named): boolean =>
  /^(scheduler|filter_scheduler|quota|placement|metrics)$/.test(section) && name !== 'track_instance_changes';

function readerOf(option: Named, ratiosAreTheHosts: boolean): string | undefined {
  if (isHostOption(option)) return ratiosAreTheHosts || !option.name.endsWith('_ratio') ? 'nova-compute' : undefined;
  const isScheduling = option.section.endsWith('scheduler') && option.name !== 'max_attempts';
  return isScheduling && isControlOption(option) ? 'nova-scheduler' : undefined;
}

export const only = (file: ParsedConf, keeps: (assignment: Assignment) => boolean): ParsedConf => ({
  ...file,
  assignments: file.assignments.filter(keeps),
});

/** Drops what the one service that reads a file, such as `nova/nova-api.conf`, does not act on. */
export function asItsServiceReads(
  path: string,
  file: ParsedConf,
  ratiosAreTheHosts: boolean,
  findings: Finding[],
): ParsedConf {
  if (/^placement\b/.test(basename(path))) return only(file, ({ section }) => section === 'placement');
  const service = /^(nova-[a-z]+)\.conf$/.exec(basename(path))?.[1];
  if (service === undefined || basename(dirname(resolve(path))) !== 'nova') return file;
  return only(file, (assignment) => {
    const option = registered(assignment.section, assignment.key);
    const reader = option && readerOf(option, ratiosAreTheHosts);
    if (!option || reader === undefined || reader === service) return true;
    findings.push([
      assignment,
      `${label(option)} is for ${reader}, which does not read this file, so it is not imported.`,
    ]);
    return false;
  });
}
