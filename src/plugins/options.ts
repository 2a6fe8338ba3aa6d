// The options that plugins have of their own, and their values in a scenario.

import { isDeepStrictEqual } from 'node:util';
import type { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { OPTION_ROWS } from '../nova/options.ts';
import type { PluginConfig, Topology } from '../nova/topology.ts';
import { confValue, type PluginOption, sectionKey } from '../scenario/plugin-config.ts';
import { commaList, flag, real, text } from '../scenario/values.ts';
import type { OptionValue, Plugin, PluginTopology, PluginWeigher } from './plugin.ts';
import type { Description } from './python/protocol.ts';

/** A TypeScript plugin's, whose default gives its type. */
export interface DeclaredOption extends PluginOption {
  /** As the plugin writes it. */
  readonly heading: string;
  readonly default: OptionValue;
}

const SCHEMA_BY_TYPE: Readonly<Record<string, z.ZodType>> = {
  number: real(),
  boolean: flag,
  string: text,
  object: commaList,
};

/** `PreferFullWeigher` has `prefer_full_weight_multiplier`. One that Nova has already is taken only if it is named. */
export function multiplierOptionOf(name: string, { multiplierOption }: PluginWeigher): string | undefined {
  const words = name
    .replace(/(?<=.)Weigher$/, '')
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[\s.-]+/g, '_');
  const option = `${words.toLowerCase()}_weight_multiplier`;
  return multiplierOption ?? (OPTION_ROWS.some((row) => row.name === option) ? undefined : option);
}

function declared(heading: string, name: string, value: OptionValue): DeclaredOption {
  return {
    section: sectionKey(heading),
    heading,
    name,
    default: value,
    schema: SCHEMA_BY_TYPE[typeof value] as z.ZodType,
  };
}

export function declaredOptions(plugins: readonly Plugin[]): DeclaredOption[] {
  const options = plugins
    .flatMap(({ config = {} }) => Object.entries(config))
    .flatMap(([heading, values]) => Object.entries(values).map(([name, value]) => declared(heading, name, value)));
  for (const { section, name, default: value } of options) {
    const first = options.find((each) => each.section === section && each.name === name);
    if (!isDeepStrictEqual(first?.default, value))
      throw new InputError(printable(`Two plugins give the option ${section}.${name} different defaults.`));
  }
  return options;
}

export const multiplierOption = (name: string, value: number): DeclaredOption =>
  declared('filter_scheduler', name, value);

const own = (record: unknown, key: string): unknown =>
  typeof record === 'object' && record !== null && Object.hasOwn(record, key) ? Reflect.get(record, key) : undefined;

/** A plugin may also declare an option that is modelled, to read it. */
export function valueIn({ settings, plugin_config }: Topology, option: DeclaredOption): OptionValue {
  const [modelled, given] = [settings, plugin_config].map((config) => own(own(config, option.section), option.name));
  return (modelled ??
    (given === undefined ? undefined : option.schema.safeParse(given).data) ??
    option.default) as OptionValue;
}

export function configView(topology: Topology, options: readonly DeclaredOption[]): PluginTopology['config'] {
  const headings = new Set(options.map(({ heading }) => heading));
  const valuesUnder = (wanted: string): object =>
    Object.fromEntries(
      options.flatMap((option) =>
        option.heading === wanted ? [[option.name, structuredClone(valueIn(topology, option))]] : [],
      ),
    );
  return Object.fromEntries(
    [...headings].map((heading) => [heading, valuesUnder(heading)]),
  ) as PluginTopology['config'];
}

/** oslo.config has judged the values in `given`. It judges any other when the classes are first asked. */
export function pythonOptions({ options }: Description, given: PluginConfig = {}): PluginOption[] {
  return options.map(({ section, name, secret, multi, refused }) => {
    const tried = confValue.safeParse(own(own(given, section), name)).data;
    const schema = confValue.refine((value) => refused === null || !isDeepStrictEqual(value, tried), {
      error: ` is refused by oslo.config: ${refused}.`,
    });
    return { section, name, isSecret: secret, isRepeated: multi, schema };
  });
}
