// Only a plugin can say which options of nova.conf are its own. No other value is copied, since it may be a secret.

import { pluginSet } from '../../cloud/open.ts';
import type { PluginSet } from '../../plugins/plugin-set.ts';
import { isModelledIn } from '../../scenario/config.ts';
import { dottedClasses } from '../../scenario/plugin-config.ts';
import type { Finding } from './mistakes.ts';
import type { Assignment } from './parse.ts';
import { label, registered } from './registry.ts';
import type { SetOption } from './values.ts';

/** What the user has asked to be run. */
export interface OwnCode {
  readonly plugins?: readonly string[];
  readonly python?: string;
}

type Config = Record<string, Record<string, string | string[]>>;

const textOf = ({ lines }: Assignment): string => lines.join('\n');

function put(config: Config, section: string, name: string, value: string | string[]): void {
  const entries = Object.hasOwn(config, section) ? config[section] : {};
  Object.defineProperty(config, section, {
    value: { ...entries, [name]: value },
    enumerable: true,
    configurable: true,
  });
}

export function loadOwn(
  { plugins = [], python }: OwnCode,
  options: readonly SetOption[],
  assignments: readonly Assignment[],
): PluginSet {
  const listOf = (wanted: string): string[] =>
    options.flatMap(({ option, reading }) =>
      option.name === wanted && 'value' in reading && Array.isArray(reading.value) ? reading.value : [],
    );
  const lists = {
    enabled_filters: [...listOf('available_filters'), ...listOf('enabled_filters')],
    weight_classes: listOf('weight_classes'),
  };
  const mayImport = python !== undefined;
  const config: Config = {};
  for (const each of plugins.length > 0 || mayImport ? assignments : [])
    put(config, each.section, each.key, textOf(each));
  const classes = mayImport ? dottedClasses({ config: { filter_scheduler: lists } }) : [];
  return pluginSet(plugins, { python, mayImport, classes, config });
}

/** The plugins' options that the files set. What has been said of their lines so far is withdrawn. */
export function ownOptions(
  { options: own }: PluginSet,
  options: readonly SetOption[],
  assignments: readonly Assignment[],
  findings: readonly Finding[],
): { config: Config; findings: Finding[] } {
  const config: Config = {};
  const taken = new Set<Finding[0]>();
  const added: Finding[] = [];
  for (const { section, name, schema, isSecret, isRepeated } of own.filter(
    (each) => !isModelledIn(each.section, each.name),
  )) {
    const known = options.find(({ option }) => option === registered(section, name));
    const given = known?.given ?? assignments.filter((each) => each.section === section && each.key === name);
    const last = given.at(-1);
    if (!last) continue;
    for (const each of given) taken.add(each);
    const value = isRepeated ? given.map(textOf) : textOf(last);
    const leaveOut = (cause: string): unknown =>
      added.push([last, `${label({ section, name })} ${cause}, and is left out.`]);
    if (isSecret) leaveOut('is a secret');
    else if (/\n.*[=:]|:\/\//s.test(String(value))) leaveOut('seems to hold a URL or another option');
    else if (!schema.safeParse(value).success) leaveOut('has a value that its plugin cannot take');
    else put(config, section, name, value);
  }
  const stands = ([place, cause]: Finding): boolean =>
    !taken.has(place) || !/not modelled|no known option|wrong section/.test(cause);
  return { config, findings: [...findings.filter(stands), ...added] };
}
