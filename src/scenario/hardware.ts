// Checks a host's cells, resource classes, traits and devices.

import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { isCustom, isResourceClass, isStandardTrait } from '../nova/names.ts';
import { type ReleaseName, releaseOf } from '../nova/releases.ts';
import type { HostCell } from '../nova/views.ts';
import { furtherTotals, NO_RESOURCES } from '../resources/capacity.ts';
import { hugeMb } from '../resources/cells.ts';
import { LIMITS } from './limits.ts';
import type { Path, Problems } from './problems.ts';
import type { HostEntry } from './types.ts';

/** Why a release cannot take one of the keys that describe such resources, if it cannot. */
export function refusalOfKey(key: string, release: ReleaseName): string | undefined {
  if (releaseOf(release).has.resources) return undefined;
  const reason = 'Nova asked for and counted resources in other ways before Train, and those are not modelled';
  return `${key} cannot be used with the release ${release}: ${reason}. Use train or later.`;
}

function checkCells(host: HostEntry, cells: readonly HostCell[], path: Path, problems: Problems): void {
  if (cells.length === 0 || cells.length > LIMITS.cellsPerHost) {
    problems.error([...path, 'numa'], `numa must list 1 to ${LIMITS.cellsPerHost} cells.`);
    return;
  }
  for (const [index, cell] of cells.entries()) {
    if (hugeMb(cell) <= cell.memory_mb) continue;
    const cause = `the cell's huge pages take ${hugeMb(cell)} MB, which is more than its memory_mb. That includes them.`;
    problems.error([...path, 'numa', index], cause);
  }
  for (const [total, key] of [
    ['vcpus', 'shared'],
    ['memory_mb', 'memory_mb'],
  ] as const) {
    const sum = cells.reduce((so, cell) => so + cell[key], 0);
    if (host[total] === sum) continue;
    problems.error([...path, total], `${total} is ${host[total]}, but must be the sum of the cells' ${key}, ${sum}.`);
  }
}

const SET_BY: Readonly<Record<string, string>> = {
  VCPU: 'vcpus',
  MEMORY_MB: 'memory_mb',
  DISK_GB: 'disk_gb',
  PCPU: 'the dedicated CPUs of numa',
};

function checkNames(host: HostEntry, path: Path, problems: Problems): void {
  const rule = 'must be one that Placement defines, or CUSTOM_ and then capitals, digits and underscores';
  for (const name of Object.keys(host.resources ?? {})) {
    const place = [...path, 'resources', name];
    if (Object.hasOwn(SET_BY, name)) problems.error(place, `a host's ${name} is given by ${SET_BY[name]}.`);
    else if (!isResourceClass(name)) problems.error(place, `the resource class ${quoted(name)} ${rule}.`);
  }
  for (const name of host.traits ?? []) {
    const place = [...path, 'traits', name];
    if (name === 'COMPUTE_STATUS_DISABLED') problems.error(place, `write the trait ${name} as "disabled: true".`);
    else if (!isStandardTrait(name) && !isCustom(name)) problems.error(place, `the trait ${quoted(name)} ${rule}.`);
  }
  const classes = Object.keys({ ...NO_RESOURCES, ...furtherTotals(host) });
  for (const name of Object.keys(host.leaked ?? {})) {
    if (!classes.includes(name))
      problems.error([...path, 'leaked', name], unknownName('resource class', name, classes));
  }
}

export function checkHardware(host: HostEntry, release: ReleaseName, path: Path, problems: Problems): void {
  for (const key of ['numa', 'resources', 'traits', 'pci_devices'] as const) {
    const refusal = host[key] && refusalOfKey(key, release);
    if (refusal) problems.error([...path, key], refusal);
  }
  if (host.numa) checkCells(host, host.numa, path, problems);
  if (host.vcpus === 0 && !host.numa?.some(({ dedicated }) => dedicated > 0)) {
    problems.error([...path, 'vcpus'], 'vcpus must be at least 1, unless the host has dedicated CPUs in numa.');
  }
  checkNames(host, path, problems);
}
