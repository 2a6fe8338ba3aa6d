// Takes the options that belong to plugins out of a scenario's config. They are kept under `plugin_config`, so that the
// scenario can be read again without its plugins, as a trace is.

import type { z } from 'zod';
import { unknownName } from '../base/suggest.ts';
import { OTHER_SECTIONS } from '../nova/names.ts';
import type { ConfValue, PluginConfig } from '../nova/topology.ts';
import { classNameOf, isNovasOwn } from './classes.ts';
import { isModelledIn, sectionNamed } from './config.ts';
import type { Path, Problems } from './problems.ts';
import type { Scenario } from './types.ts';
import { choose, commaList, dictionary, isMapping, list, text, validate } from './values.ts';

export interface PluginOption {
  /** As `sectionKey` gives it. */
  readonly section: string;
  readonly name: string;
  readonly schema: z.ZodType;
  readonly isSecret?: boolean;
  /** In nova.conf it has a line for each value. */
  readonly isRepeated?: boolean;
}

export interface PluginContext {
  /** Plugins that are not loaded yet may have any option. */
  readonly hasPlugins: boolean;
  /** Those of the plugins that are loaded. Without it, what an earlier reading has kept is taken as it is. */
  readonly pluginOptions?: readonly PluginOption[];
}

type Values = Record<string, unknown>;

/** As in nova.conf, the case of a heading does not matter. */
export const sectionKey = (written: string): string => sectionNamed(written) ?? written.toLowerCase();

const [texts, textByKey] = [list(text), dictionary(text)];
/** What nova.conf could hold, for oslo.config to read by the option's own type. */
export const confValue = choose<ConfValue>((value) =>
  Array.isArray(value) ? texts : isMapping(value) ? textByKey : text,
);

export const AVAILABLE_FILTERS: PluginOption = {
  section: 'filter_scheduler',
  name: 'available_filters',
  schema: commaList,
  isRepeated: true,
};

export const hasAvailableFilters = (...configs: readonly (Readonly<Values> | undefined)[]): boolean =>
  configs.some((config) => isMapping(config?.filter_scheduler) && 'available_filters' in config.filter_scheduler);

/** The dotted names in a scenario, which are imported only if a Python is named. */
export function dottedClasses({ config, plugin_config }: Pick<Scenario, 'config' | 'plugin_config'>): string[] {
  const { enabled_filters = [], weight_classes = [] } = config.filter_scheduler ?? {};
  const available = commaList.safeParse(plugin_config?.filter_scheduler?.available_filters).data ?? [];
  const names = [...available, ...enabled_filters, ...weight_classes];
  return [...new Set(names.filter((name) => classNameOf(name) !== name && !isNovasOwn(name)))];
}

class Taker {
  readonly #context: PluginContext;
  readonly #problems: Problems;
  readonly #taken = new Map<string, Map<string, unknown>>();

  constructor(context: PluginContext, problems: Problems) {
    this.#context = context;
    this.#problems = problems;
  }

  get config(): PluginConfig | undefined {
    const sections = [...this.#taken].map(([section, values]) => [section, Object.fromEntries(values)]);
    return sections.length > 0 ? Object.fromEntries(sections) : undefined;
  }

  namesIn(section: string): string[] {
    return this.#context.pluginOptions?.flatMap((each) => (each.section === section ? each.name : [])) ?? [];
  }

  /** Whether it is a plugin's. */
  take(section: string, name: string, value: unknown, path: Path, isPresumed: boolean): boolean {
    const option = this.#context.pluginOptions?.find((each) => each.section === section && each.name === name);
    if (!option && !isPresumed) return false;
    if (value === null || value === undefined) return true;
    if (option?.isSecret) {
      this.#problems.warn(path, `option ${section}.${name} is a secret, which a trace would keep, and is ignored.`);
      return true;
    }
    const read = option ? validate(option.schema, value, path, this.#problems) : carried(value);
    if (read !== undefined) this.#taken.set(section, (this.#taken.get(section) ?? new Map()).set(name, read));
    return true;
  }
}

/** A TypeScript plugin's number or flag stays one. */
const carried = (value: unknown): unknown =>
  typeof value === 'boolean' || Number.isFinite(value) ? value : confValue.safeParse(value).data;

const whyIgnored = (section: string, name: string): string =>
  section === AVAILABLE_FILTERS.section && name === AVAILABLE_FILTERS.name
    ? `the classes of ${name} are imported only with --python, so it is ignored.`
    : `no plugin that is loaded has the option ${section}.${name}, so it is ignored.`;

/** `kept` is what stands under `plugin_config`, and `config` wins over it. */
export function splitConfig(
  config: Values,
  kept: Readonly<Record<string, Values>>,
  context: PluginContext,
  problems: Problems,
): { rest: Values; plugin_config?: PluginConfig } {
  const taker = new Taker(context, problems);
  for (const [written, options] of Object.entries(kept)) {
    const section = sectionKey(written);
    for (const [name, value] of Object.entries(options)) {
      const path = ['plugin_config', written, name];
      if (isModelledIn(section, name))
        problems.error(path, `option ${section}.${name} is Nova's. Write it under "config".`);
      else if (!taker.take(section, name, value, path, context.hasPlugins || !context.pluginOptions))
        problems.warn(path, whyIgnored(section, name));
    }
  }
  const rest = Object.entries(config).flatMap(([written, options]) => {
    if (!isMapping(options)) return [[written, options]];
    const section = sectionKey(written);
    const left = Object.entries(options).filter(
      ([name, value]) =>
        isModelledIn(section, name) || !taker.take(section, name, value, ['config', written, name], context.hasPlugins),
    );
    const names = taker.namesIn(section);
    if (names.length > 0 && !sectionNamed(section) && !OTHER_SECTIONS.includes(section)) {
      for (const [name] of left)
        problems.error(['config', written, name], () => unknownName(`${section} option`, name, names));
      return [];
    }
    const isEmptied = left.length === 0 && (context.hasPlugins || Object.keys(options).length > 0);
    return isEmptied ? [] : [[written, Object.fromEntries(left)]];
  });
  return { rest: Object.fromEntries(rest), plugin_config: taker.config };
}
