import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import type { TextFile } from '../../base/files.ts';
import { RATIOS } from '../../nova/options.ts';
import { isIn, type ReleaseName, releaseOf } from '../../nova/releases.ts';
import { OPTION_SCHEMAS } from '../../scenario/options.ts';
import type { Scenario } from '../../scenario/types.ts';
import { modelledClasses } from './classes.ts';
import { type Finding, namingMistakes, refusalsOf, repetitions } from './mistakes.ts';
import { at, parseConf } from './parse.ts';
import { label, type Value } from './registry.ts';
import { type Dialect, defaultOf, readOptions, type SetOption } from './values.ts';

interface Target {
  readonly release: ReleaseName;
  /** No release was named, so the files may be those of an older one, and every old name counts. */
  readonly isGuess?: boolean;
}

const SCHEMAS: Readonly<Record<string, Readonly<Record<string, z.ZodType>>>> = OPTION_SCHEMAS;
const SHOWN_FINDINGS = 100;

function hintFor({ last: { lines } }: SetOption): string {
  if (lines.length > 1) return ' The indented lines below it are part of its value.';
  return /\s[#;]/.test(lines.join()) ? ' A comment after a value is part of the value.' : '';
}

/** The value to write into the scenario, if there is one. */
function modelledValue(set: SetOption, release: ReleaseName, findings: Finding[]): Value | undefined {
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
    const classes = modelledClasses(set, value, release);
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

function warningsOf(findings: readonly Finding[], path: string): string[] {
  const own = findings.filter(([place]) => place.path === path).sort(([one], [other]) => one.line - other.line);
  const lines = [...new Set(own.map(([place, cause]) => `${at(place)}: ${cause}`))];
  const hidden = lines.length - SHOWN_FINDINGS;
  return [
    ...lines.slice(0, SHOWN_FINDINGS),
    ...(hidden > 0 ? [`${path}: ${hidden} more warnings are not shown.`] : []),
  ];
}

/** The modelled options of nova.conf files, applied in order. Nothing of any other option is in the result. */
export function readConf(
  files: readonly TextFile[],
  { release, isGuess = false }: Target,
): { config: Scenario['config']; warnings: string[] } {
  const { has, defaults } = releaseOf(release);
  const dialect: Dialect = {
    defaults,
    readsOldName: ({ oldUntil }) => isGuess || isIn(release, { until: oldUntil?.version }),
  };
  const parsed = files.map(parseConf);
  const options = readOptions(parsed, dialect);
  const findings = [
    ...parsed.flatMap((file) => [...refusalsOf(file), ...namingMistakes(file, dialect)]),
    ...options.flatMap(repetitions),
  ];
  const config: Record<string, Record<string, Value>> = {};
  for (const set of options) {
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
    const value = modelledValue(set, release, findings);
    if (value !== undefined && config[section]?.[key] === undefined)
      config[section] = { ...config[section], [key]: value };
  }
  const paths = new Set(files.map(({ path }) => path));
  const empty = files.filter((_, index) => parsed[index]?.assignments.length === 0);
  const warnings = [
    ...[...paths].flatMap((path) => warningsOf(findings, path)),
    ...empty.map(({ path }) => `${path}: the file sets no options at all.`),
  ];
  return { config, warnings };
}
