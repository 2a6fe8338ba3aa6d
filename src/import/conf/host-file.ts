// The file of a single machine, which Kolla applies over the common ones whatever the order in which they were named.

import { isDeepStrictEqual } from 'node:util';
import type { TextFile } from '../../base/files.ts';
import { quoted } from '../../base/printable.ts';
import type { ReleaseName } from '../../nova/releases.ts';
import { kindOf } from '../../scenario/ignored-config.ts';
import type { HostConf } from '../setup.ts';
import { configOf } from './config.ts';
import { cpuSetsOf } from './hardware.ts';
import { type Finding, repetitions } from './mistakes.ts';
import type { ParsedConf } from './parse.ts';
import { isCpuSet, label } from './registry.ts';
import { isHostOption } from './scope.ts';
import { type Dialect, defaultOf, readOptions, type SetOption } from './values.ts';

export interface ConfFile extends TextFile {
  /** For the file of a single machine. `host` is its name in the scenario, if it is one of the hosts. */
  readonly machine?: { readonly name: string; readonly host?: string; readonly isController: boolean };
}

interface Common {
  readonly release: ReleaseName;
  readonly dialect: Dialect;
  readonly files: readonly ParsedConf[];
  readonly options: readonly SetOption[];
}

/** A compute host does not read these, so their values there bound no verdict. */
const CONTROL_SECTIONS = ['scheduler', 'filter_scheduler', 'quota'];

export function hostConfOf(
  { path, machine }: ConfFile,
  own: ParsedConf,
  common: Common,
  findings: Finding[],
): HostConf {
  const { release, dialect } = common;
  const options = readOptions([...common.files, own], dialect);
  const changed = options.filter(({ last }) => own.assignments.includes(last));
  for (const { option, last, reading } of changed) {
    const before = common.options.find((set) => set.option === option)?.reading;
    const usual = [before && 'value' in before ? before.value : defaultOf(option, dialect.defaults)].flat();
    const isUsual = 'value' in reading && isDeepStrictEqual([...new Set([reading.value].flat())], [...new Set(usual)]);
    const whose = `${label(option)} is set for ${quoted(machine?.name ?? '')} alone`;
    if (isHostOption(option) && machine?.host === undefined) {
      findings.push([last, `${whose}, which is not among the imported hosts, so it is left out.`]);
    } else if (!isHostOption(option) && !isUsual && kindOf(`${option.section}.${option.name}`) === undefined) {
      const cause = `${whose}, but a scenario has one value of it for all hosts, so it is left out.`;
      const isRead = !CONTROL_SECTIONS.includes(option.section);
      findings.push([last, cause, isRead ? `on_one_host.${option.section}.${option.name}` : undefined]);
    }
  }
  // What is wrong in the common files has been told.
  const told: Finding[] = changed.flatMap((set) =>
    repetitions({ ...set, given: set.given.filter((each) => each.path === path) }),
  );
  const setsCpus = changed.some(({ option }) => isCpuSet(option));
  const cpuSets = setsCpus ? (cpuSetsOf(options, release, told) ?? null) : undefined;
  const stem = ({ option }: SetOption): string => option.name.replace(/^initial_/, '');
  const touched = options.filter((set) => isHostOption(set.option) && changed.some((each) => stem(each) === stem(set)));
  const values = configOf(touched, release, told).DEFAULT;
  // A host that empties an option is back at the default.
  const defaults = touched.flatMap((set) =>
    isCpuSet(set.option) ? [] : [[stem(set), defaultOf({ ...set.option, default: undefined }, dialect.defaults)]],
  );
  findings.push(...told.filter(([place]) => place.path === path));
  return { options: { ...Object.fromEntries(defaults), ...values }, cpuSets };
}
