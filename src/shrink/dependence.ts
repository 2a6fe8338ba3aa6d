// Finds the options that a violation depends on, by following its run with each changed.

import { OPTION_ROWS } from '../nova/options.ts';
import { actsIn, releaseOf } from '../nova/releases.ts';
import { FILTER_LIMITS } from '../resources/limits.ts';
import type { Work } from '../search/work.ts';
import type { Diagnosis } from '../trace/trace.ts';
import type { Experiments } from './experiments.ts';

type Value = string | number | boolean | readonly string[];
type Sections = Readonly<Record<string, Readonly<Record<string, Value>> | undefined>>;

interface Change {
  readonly section: string;
  readonly name: string;
  readonly other: Value;
}

const asSections = (settings: object): Sections => settings as Sections;

/** The scenario's own values, each back at its default. One with a safe value is told as a cause instead. */
function toDefaults({ model: { scenario } }: Experiments): Change[] {
  const [own, defaults] = [asSections(scenario.config), asSections(releaseOf(scenario.release).defaults)];
  return OPTION_ROWS.flatMap(({ section, name, safe }) => {
    const [value, other] = [own[section]?.[name], defaults[section]?.[name]];
    const isPlain = !safe && typeof value !== 'object' && name !== 'workers';
    return isPlain && value !== undefined && other !== undefined && value !== other ? { section, name, other } : [];
  });
}

/** What an operator would try against a violation of this kind, although the defaults are in place. */
function usualRemedies({ model: { env }, finding: { property } }: Experiments): Change[] {
  const { scheduler, filter_scheduler } = env.settings;
  const { enabled_filters: filters } = filter_scheduler;
  if (property === 'capacity') {
    const guards = env.hasPlacement ? (env.hasCells ? ['NUMATopologyFilter'] : []) : [...FILTER_LIMITS.keys()];
    const lacking = guards.filter((filter) => !filters.includes(filter));
    return lacking.map((filter) => ({
      section: 'filter_scheduler',
      name: 'enabled_filters',
      other: [...filters, filter],
    }));
  }
  if (property !== 'no-needless-failure' && property !== 'soft-policy-honoured') return [];
  const remedies: Change[] = [
    { section: 'scheduler', name: 'max_attempts', other: scheduler.max_attempts + 1 },
    { section: 'scheduler', name: 'workers', other: 1 },
    { section: 'filter_scheduler', name: 'build_failure_weight_multiplier', other: 0 },
  ];
  return remedies.filter(
    ({ section, name, other }) => actsIn(env.release, name) && asSections(env.settings)[section]?.[name] !== other,
  );
}

export function* optionsThatMatter(run: Experiments): Work<NonNullable<Diagnosis['dependsOn']>[number][]> {
  const { scenario, env } = run.model;
  const found = new Map<string, { option: string; value: string; other: string }>();
  for (const { section, name, other } of [...toDefaults(run), ...usualRemedies(run)]) {
    const option = `${section}.${name}`;
    const config = { ...scenario.config, [section]: { ...asSections(scenario.config)[section], [name]: other } };
    if (found.has(option) || (yield* run.happensWith(config))) continue;
    found.set(option, { option, value: String(asSections(env.settings)[section]?.[name]), other: String(other) });
  }
  return [...found.values()];
}
