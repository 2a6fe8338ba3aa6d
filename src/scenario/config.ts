import type { z } from 'zod';
import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { OPEN_SECTIONS, OTHER_OPTIONS, OTHER_SECTIONS, SECTION_FAMILIES } from '../nova/names.ts';
import { OPTION_ROWS, RATIOS, SECTIONS, type Section } from '../nova/options.ts';
import { type ClassContext, readFilters, readWeighers } from './classes.ts';
import { OPTION_SCHEMAS } from './options.ts';
import type { Path, Problems } from './problems.ts';
import type { Scenario } from './types.ts';
import { integer, isMapping, nonNegative, validate } from './values.ts';

interface ConfigContext extends ClassContext {
  readonly groupCount: number;
}

type Values = Record<string, unknown>;

/** The modelled options, and those that are read only to settle them. */
const SCHEMAS: Readonly<Record<Section, Readonly<Record<string, z.ZodType>>>> = {
  ...OPTION_SCHEMAS,
  DEFAULT: {
    ...OPTION_SCHEMAS.DEFAULT,
    ...Object.fromEntries(RATIOS.map((ratio) => [`initial_${ratio}`, nonNegative])),
  },
  quota: { ...OPTION_SCHEMAS.quota, server_groups: integer(-1) },
};

const optionsOf = (section: Section): string[] => [...Object.keys(SCHEMAS[section]), ...OTHER_OPTIONS[section]];

/** Where an option that was put in the wrong section, or given its old name, belongs. */
function misplacement(option: string): string | undefined {
  const renamed = OPTION_ROWS.find(({ oldName }) => oldName === option)?.name;
  for (const today of [option, renamed ?? option.replace(/^(scheduler|quota)_/, '')]) {
    const home = SECTIONS.find((section) => optionsOf(section).includes(today));
    if (home === undefined) continue;
    const cause = today === option ? `belongs in section ${home}` : 'is an old name';
    return `option ${quoted(option)} ${cause}. Write it as ${home}.${today}.`;
  }
  return undefined;
}

/** The conductor has a `workers` of its own. */
const isModelled = (option: string): boolean =>
  option !== 'workers' && SECTIONS.some((home) => Object.hasOwn(OPTION_SCHEMAS[home], option));

export function isModelledIn(written: string, option: string): boolean {
  const section = sectionNamed(written);
  return section !== undefined && Object.hasOwn(SCHEMAS[section], option);
}

function readSection(
  section: Section,
  given: Values,
  path: Path,
  { ignored }: ConfigContext,
  problems: Problems,
): Values {
  const values: Values = {};
  for (const [option, value] of Object.entries(given)) {
    const place = [...path, option];
    const schema = Object.hasOwn(SCHEMAS[section], option) ? SCHEMAS[section][option] : undefined;
    if (schema !== undefined) {
      if (value === undefined || (value === null && !schema.safeParse(null).success)) continue;
      values[option] = validate(schema, value, place, problems);
      if (option === 'alias' && values[option]) ignored.takeAliases(value, place);
    } else if (OTHER_OPTIONS[section].includes(option) || (OPEN_SECTIONS.includes(section) && !isModelled(option))) {
      const name = `${section}.${option}`;
      if (!ignored.takeOption(name, value, place))
        problems.warn(place, `option ${name} is not modelled and is ignored.`);
    } else {
      problems.error(place, () => misplacement(option) ?? unknownName(`${section} option`, option, optionsOf(section)));
    }
  }
  return values;
}

function skipSection(section: string, given: unknown, { ignored }: ConfigContext, problems: Problems): void {
  const path = ['config', section];
  const lowered = section.toLowerCase();
  if (!OTHER_SECTIONS.includes(lowered) && !SECTION_FAMILIES.test(lowered)) {
    const asOption = isMapping(given) ? undefined : misplacement(section);
    problems.error(path, () => asOption ?? unknownName('section', section, [...SECTIONS, ...OTHER_SECTIONS]));
    return;
  }
  const options = isMapping(given) ? Object.entries(given) : [];
  const others = options.filter(
    ([option, value]) => !ignored.takeOption(`${lowered}.${option}`, value, [...path, option]),
  );
  if (others.length > 0 || options.length === 0)
    problems.warn(path, `section ${section} is not modelled and is ignored.`);
  for (const [option] of others) {
    const cause = isModelled(option) ? misplacement(option) : undefined;
    if (cause !== undefined) problems.error([...path, option], cause);
  }
}

function settleRatios(values: Values, path: Path, problems: Problems): void {
  for (const ratio of RATIOS) {
    const initial = `initial_${ratio}`;
    if (values[ratio] && values[initial] && values[ratio] !== values[initial]) {
      problems.warn([...path, initial], `${initial} has no effect, because ${ratio} is set.`);
    }
    // As in Nova, a ratio of 0 is unset.
    values[ratio] = values[ratio] || values[initial] || undefined;
    values[initial] = undefined;
  }
}

function settleClasses(values: Values, path: Path, context: ConfigContext, problems: Problems): void {
  const { enabled_filters: filters, weight_classes: weighers } = values as Record<string, string[] | undefined>;
  values.enabled_filters = filters && readFilters(filters, [...path, 'enabled_filters'], context, problems);
  values.weight_classes = weighers && readWeighers(weighers, [...path, 'weight_classes'], context, problems);
}

function settle(section: Section, values: Values, path: Path, context: ConfigContext, problems: Problems): void {
  if (section === 'DEFAULT') settleRatios(values, path, problems);
  if (section === 'filter_scheduler') settleClasses(values, path, context, problems);
  if (values.workers === 0) {
    problems.warn([...path, 'workers'], "0 workers means one per CPU in Nova; the release's default is used instead.");
    values.workers = undefined;
  }
  const allowed = values.server_groups;
  if (typeof allowed === 'number' && allowed >= 0 && allowed < context.groupCount) {
    const cause = `quota.server_groups allows ${allowed} groups, but all ${context.groupCount} declared are created.`;
    problems.warn([...path, 'server_groups'], cause);
  }
  values.server_groups = undefined;
}

export function sectionNamed(written: string): Section | undefined {
  return SECTIONS.find((section) => section.toLowerCase() === written.toLowerCase());
}

/** Keeps the modelled nova.conf options, typed. */
export function readConfig(given: Values, context: ConfigContext, problems: Problems): Scenario['config'] {
  const config: Partial<Record<Section, Values>> = {};
  const seen = new Set<Section>();
  for (const [written, options] of Object.entries(given)) {
    const section = sectionNamed(written);
    const path = ['config', written];
    if (section === undefined) skipSection(written, options, context, problems);
    else if (seen.has(section)) problems.error(path, `section ${section} is given twice.`);
    else if (isMapping(options)) {
      seen.add(section);
      const values = readSection(section, options, path, context, problems);
      settle(section, values, path, context, problems);
      const kept = Object.entries(values).filter(([, value]) => value !== undefined);
      if (kept.length > 0) config[section] = Object.fromEntries(kept);
    } else if (options !== null) problems.error(path, `section ${section} must be a mapping of options to values.`);
  }
  return config as Scenario['config'];
}
