// Turns the options that files set into a scenario's config.

import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { RATIOS } from '../../nova/options.ts';
import { type ReleaseName, releaseOf } from '../../nova/releases.ts';
import type { LoadOptions } from '../../scenario/load.ts';
import { OPTION_SCHEMAS } from '../../scenario/options.ts';
import { modelledClasses } from './classes.ts';
import { aliasesOf } from './hardware.ts';
import type { Finding } from './mistakes.ts';
import { isCpuSet, label, type Value } from './registry.ts';
import { defaultOf, type SetOption } from './values.ts';

type Config = Record<string, Record<string, Value>>;

const SCHEMAS: Readonly<Record<string, Readonly<Record<string, z.ZodType>>>> = OPTION_SCHEMAS;

function hintFor({ last: { lines } }: SetOption): string {
  if (lines.length > 1) return ' The indented lines below it are part of its value.';
  return /\s[#;]/.test(lines.join()) ? ' A comment after a value is part of the value.' : '';
}

/** The value to write into the scenario, if there is one. */
function modelledValue(
  set: SetOption,
  release: ReleaseName,
  findings: Finding[],
  known: LoadOptions,
): Value | undefined {
  const { option, last, reading } = set;
  const leaveOut = (cause: string, hint = ''): undefined =>
    void findings.push([last, `${label(option)} ${cause}.${hint}`]);
  const useDefault = (cause: string): undefined => leaveOut(`${cause}. The default is used instead`, hintFor(set));

  if ('error' in reading) return useDefault(reading.error);
  const { value, swallows } = reading;
  const schema = SCHEMAS[option.section]?.[option.name.replace(/^initial_/, '')];
  if (schema === undefined) {
    const isDefault = isDeepStrictEqual(value, defaultOf(option, releaseOf(release).defaults));
    const isFilterScheduler = option.name === 'driver' && String(value).endsWith('.FilterScheduler');
    return isDefault || isFilterScheduler ? undefined : leaveOut('is not modelled and is left out');
  }
  if (Array.isArray(value) && /^(enabled_filters|weight_classes)$/.test(option.name)) {
    const classes = modelledClasses(set, value, release, known);
    for (const finding of classes.findings) findings.push(finding);
    return classes.kept;
  }
  // A ratio that is empty or 0 is unset, and so are workers.
  if (!value && !Number.isNaN(value) && /_allocation_ratio$|^workers$/.test(option.name)) return undefined;
  if (value === null) return useDefault('is empty, which Nova reads as no value at all');
  if (swallows || /\n|:\/\//.test(String(value))) return useDefault('seems to hold a URL or another option');
  if (typeof value === 'string' && hintFor(set))
    findings.push([last, `${label(option)} is imported whole.${hintFor(set)}`]);
  return schema.safeParse(value).success ? value : useDefault('has a value that the model cannot take');
}

export const isAlias = ({ option }: SetOption): boolean => option.section === 'pci' && option.name === 'alias';

export function configOf(
  options: readonly SetOption[],
  release: ReleaseName,
  findings: Finding[],
  known: LoadOptions = {},
): Config {
  const { has } = releaseOf(release);
  const config: Config = {};
  for (const set of options.filter(({ option }) => !isCpuSet(option))) {
    const { section, name, oldName } = set.option;
    if (oldName && set.last.section === section && !has.optionSections) {
      findings.push([
        set.last,
        `${label(set.option)} is imported, but before Ocata Nova reads only [DEFAULT] ${oldName}.`,
      ]);
    }
    // An initial ratio comes after the ratio itself, and counts only where that is unset.
    const key = RATIOS.find((ratio) => name === `initial_${ratio}`) ?? name;
    if (key !== name && !has.initialRatios) {
      findings.push([
        set.last,
        `${label(set.option)} came with Stein, so ${release} ignores it and it is not imported.`,
      ]);
      continue;
    }
    const aliases = isAlias(set) ? [...new Set(aliasesOf(set, findings).map((alias) => alias.name))] : undefined;
    const value = aliases ?? modelledValue(set, release, findings, known);
    if (value !== undefined && aliases?.length !== 0 && config[section]?.[key] === undefined)
      config[section] = { ...config[section], [key]: value };
  }
  return config;
}
