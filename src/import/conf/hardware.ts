// The options that describe a host's CPUs and devices.

import { parseCpuSet } from '../../nova/cpu-sets.ts';
import { isResourceClass, isStandardTrait } from '../../nova/names.ts';
import { type ReleaseName, releaseOf } from '../../nova/releases.ts';
import { OPTION_SCHEMAS } from '../../scenario/options.ts';
import { isMapping } from '../../scenario/values.ts';
import type { CpuSets, PciAlias } from '../setup.ts';
import type { Finding } from './mistakes.ts';
import { isCpuSet, label } from './registry.ts';
import type { SetOption } from './values.ts';

function cpusOf({ option, last, reading }: SetOption, release: ReleaseName, findings: Finding[]): number[] | undefined {
  const leaveOut = (cause: string): undefined => void findings.push([last, `${label(option)} ${cause}.`]);
  if (option.section === 'compute' && !releaseOf(release).has.resources) {
    return leaveOut(`chooses the CPUs of guests only from Train on, so it is not imported for ${release}`);
  }
  if ('error' in reading) return leaveOut(`${reading.error}. It is left out`);
  if (!reading.value) return undefined;
  const cpus = parseCpuSet(String(reading.value));
  return cpus?.length ? cpus : leaveOut('is not a set of CPUs such as 2-7,^4, so Nova would refuse it. It is left out');
}

/** As the libvirt driver reads them. Undefined means that all of a host's CPUs are shared. */
export function cpuSetsOf(
  options: readonly SetOption[],
  release: ReleaseName,
  findings: Finding[],
): CpuSets | undefined {
  const given = options.filter(({ option }) => isCpuSet(option));
  const sets = new Map(given.map((set) => [set.option.name, cpusOf(set, release, findings)]));
  const [legacy, shared, dedicated] = ['vcpu_pin_set', 'cpu_shared_set', 'cpu_dedicated_set'].map((name) =>
    sets.get(name),
  );
  const pinnable = new Set(dedicated);
  const rest = shared?.filter((cpu) => !pinnable.has(cpu));
  const place = given.find(({ option }) => option.name === 'cpu_dedicated_set')?.last;
  const clash = (cause: string): void => {
    if (place) findings.push([place, `nova-compute would not start, as [compute] cpu_dedicated_set ${cause}.`]);
  };
  if (legacy && !dedicated) return { shared: legacy.length, dedicated: 0, isLegacy: true };
  if (legacy) clash('cannot stand beside [DEFAULT] vcpu_pin_set. That is left out');
  if (rest?.length !== shared?.length) clash('overlaps cpu_shared_set. The CPUs in both are taken as dedicated');
  return shared || dedicated ? { shared: rest?.length ?? 0, dedicated: pinnable.size, isLegacy: false } : undefined;
}

/** Nova makes a custom name of one that Placement does not define. */
function placementName(written: string, isStandard: (name: string) => boolean): string {
  const name = written.trim().toUpperCase();
  return isStandard(name) || name.startsWith('CUSTOM_') ? name : `CUSTOM_${name.replace(/[^A-Z\d]+/g, '_')}`;
}

export function parseAlias(text: string): Record<string, unknown> | undefined {
  try {
    const alias: unknown = JSON.parse(text);
    return isMapping(alias) ? alias : undefined;
  } catch {
    return undefined;
  }
}

function aliasOf({
  name,
  resource_class,
  vendor_id,
  product_id,
  traits,
}: Record<string, unknown>): PciAlias | undefined {
  if (typeof name !== 'string' || !OPTION_SCHEMAS.pci.alias.safeParse(name).success) return undefined;
  const named = resource_class || (vendor_id && product_id && `PCI_${vendor_id}_${product_id}`);
  const words = typeof traits === 'string' ? traits.split(',').flatMap((word) => word.trim() || []) : [];
  const trait = (word: string): string => placementName(word.replace(/^!/, ''), isStandardTrait);
  return {
    name: name.trim(),
    resourceClass: named ? placementName(String(named), isResourceClass) : undefined,
    required: words.filter((word) => !word.startsWith('!')).map(trait),
    forbidden: words.filter((word) => word.startsWith('!')).map(trait),
  };
}

/** Each line of `[pci] alias` adds one. Lines with the same name describe further devices that will do. */
export function aliasesOf({ option, given, last, reading }: SetOption, findings: Finding[]): PciAlias[] {
  if ('error' in reading) {
    findings.push([last, `${label(option)} ${reading.error}. It is left out.`]);
    return [];
  }
  return [reading.value].flat().flatMap((text, index) => {
    const alias = aliasOf(parseAlias(String(text)) ?? {});
    if (alias || text === '') return alias ?? [];
    const cause = `${label(option)} must be one JSON object with a "name" that a flavor can give, so this one is left out.`;
    findings.push([given[index] ?? last, cause]);
    return [];
  });
}
