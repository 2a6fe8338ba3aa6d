import { parseDurationMs } from '../base/duration.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { type LoadedScenario, namesKnownWith } from '../cloud/open.ts';
import { applyOverrides } from '../scenario/overrides.ts';
import { hasMoves, parseEntry, requestsOf } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import type { Traffic } from './calendar.ts';
import { type Axis, PLUGIN, type VaryValue } from './plugin-axis.ts';

/** One combination of the varied settings. */
export interface Variant {
  readonly vary: Readonly<Record<string, VaryValue>>;
  readonly scenario: Scenario;
  /** The place of its plugins among those that are varied, or 0. */
  readonly pluginSet: number;
  readonly traffic: Traffic;
}

const MOST_VARIANTS = 200;

function refuse(message: string): never {
  throw new InputError(printable(message));
}

function typed(name: string, text: string): VaryValue {
  if (name === PLUGIN) return text;
  if (text === 'true' || text === 'false') return text === 'true';
  const digits = name === 'rate' ? text.replace(/\/s$/, '') : text;
  return name !== 'release' && digits !== '' && Number.isFinite(Number(digits)) ? Number(digits) : text;
}

/** `name=a,b`. Where the values are lists themselves, semicolons part them. */
export function parseAxis(text: string): Axis {
  const [, name, values] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (name === undefined || values === undefined) refuse(`--vary ${text}: expected section.option=a,b.`);
  return [name.trim(), values.split(values.includes(';') ? ';' : ',').map((value) => typed(name.trim(), value.trim()))];
}

/** Each is `host@time`. */
export function parseCrashes(crashes: readonly string[], scenario: Scenario): Traffic['crashes'] {
  const names = scenario.hosts.map(({ name }) => name);
  const requests = hasMoves(scenario) ? scenario.steps.flatMap(requestsOf).map(parseEntry) : [];
  return crashes.map((text) => {
    const [, host = '', time = ''] = /^(.+)@(.+)$/.exec(text) ?? [];
    const atMs = parseDurationMs(time);
    if (atMs === undefined) refuse(`--crash ${text}: expected a host and a time, such as h1@30s.`);
    const start = requests.find(({ verb, target }) => target === host && (verb === 'up' || verb === 'restart'));
    if (start)
      refuse(
        `--crash ${text}: a crash is for good, but the step "${start.verb}: ${host}" starts that host again. Use a "down" step instead.`,
      );
    return names.includes(host) ? { host, atMs } : refuse(`--crash ${text}: ${unknownName('host', host, names)}`);
  });
}

function variantOf(
  opened: readonly LoadedScenario[],
  pluginSet: number,
  traffic: Traffic,
  vary: Variant['vary'],
): Variant & { readonly warnings: string[] } {
  const loaded = opened[pluginSet] as LoadedScenario;
  const { release, rate = traffic.rate, [PLUGIN]: _, ...options } = vary;
  if (rate !== undefined && !(typeof rate === 'number' && rate > 0))
    refuse(`--vary rate=${rate}: a rate is a positive number of requests a second.`);
  const hasOption = ({ plugins }: LoadedScenario, key: string): boolean =>
    plugins.options.some(({ section, name }) => `${section}.${name}` === key);
  const isOthers = (key: string): boolean => !hasOption(loaded, key) && opened.some((each) => hasOption(each, key));
  const assignments = Object.entries(options)
    .filter(([name]) => !isOthers(name))
    .map(([name, value]) => `${name}=${value}`);
  const overrides = {
    release: release === undefined ? undefined : String(release),
    quirks: assignments.filter((text) => text.startsWith('quirks.')).map((text) => text.slice('quirks.'.length)),
    set: assignments.filter((text) => !text.startsWith('quirks.')),
  };
  const ofVary = (message: string): string =>
    message
      .replace(/^--set /gm, '--vary ')
      .replace(/^--quirk /gm, '--vary quirks.')
      .replace(/^--release /gm, '--vary release=');
  try {
    const { scenario, warnings } = applyOverrides(loaded.scenario, overrides, namesKnownWith(loaded.plugins));
    return { vary, scenario, pluginSet, traffic: { ...traffic, rate }, warnings: warnings.map(ofVary) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(ofVary(error.message)) : error;
  }
}

/** Every combination, with the last axis changing fastest. `opened` has the scenario with each of the varied plugins. */
export function crossVariants(
  opened: readonly LoadedScenario[],
  traffic: Traffic,
  axes: readonly Axis[],
): { variants: Variant[]; warnings: string[] } {
  for (const [index, [name, values]] of axes.entries()) {
    if (axes.findIndex(([other]) => other === name) < index) refuse(`--vary ${name}: it is varied twice.`);
    if (values.length === 0 || new Set(values).size < values.length) refuse(`--vary ${name}: give each value once.`);
  }
  const count = axes.reduce((product, [, values]) => product * values.length, 1);
  if (count > MOST_VARIANTS) refuse(`--vary: ${count} combinations are more than the limit of ${MOST_VARIANTS}.`);
  const { scenario } = opened[0] as LoadedScenario;
  if (axes.length === 0) return { variants: [{ vary: {}, scenario, pluginSet: 0, traffic }], warnings: [] };
  const combinations = axes.reduce<[string, VaryValue][][]>(
    (partial, [name, values]) =>
      partial.flatMap((entries) => values.map((value): [string, VaryValue][] => [...entries, [name, value]])),
    [[]],
  );
  const plugins = new Map(axes).get(PLUGIN);
  const variants = combinations
    .map((entries) => Object.fromEntries(entries))
    .map((vary) => variantOf(opened, plugins?.indexOf(vary[PLUGIN] as VaryValue) ?? 0, traffic, vary));
  return {
    variants: variants.map(({ warnings: _, ...variant }) => variant),
    warnings: [...new Set(variants.flatMap(({ warnings }) => warnings))],
  };
}
