// The settings of a model, as `config` and `quirk` show them.

import { InputError } from '../base/errors.ts';
import { unknownName } from '../base/suggest.ts';
import { OPTION_ROWS } from '../nova/options.ts';
import { isMoveQuirk, isResourceQuirk, QUIRK_ROWS } from '../nova/quirks.ts';
import { actsIn, releaseOf } from '../nova/releases.ts';
import { hasMoves } from '../scenario/requests.ts';
import { resolveFaults, resolveSettings } from '../scenario/resolve.ts';
import type { FaultBudget, Scenario } from '../scenario/types.ts';
import type { Line } from './table.ts';

interface Setting {
  readonly name: string;
  /** The value in effect. */
  readonly value: string;
  /** The value that the release has by itself. */
  readonly usual: string;
  /** Whether the scenario gives it. */
  readonly isSet: boolean;
  /** Whether it does something in the release. */
  readonly acts: boolean;
  readonly choices?: readonly unknown[];
}

const MAIN = [
  'release',
  'scheduler.workers',
  'scheduler.max_attempts',
  'filter_scheduler.host_subset_size',
  'quota.instances',
  'quota.cores',
  'quota.ram',
];
export const DEFAULT = 'the default';
const RELEASES = ['grizzly', 'mitaka', 'victoria', 'zed', '2025.1', 'patched'];

const valueText = (value: unknown): string => (Array.isArray(value) ? value.join(', ') : String(value ?? '')) || '-';

const valueIn = (values: object | undefined, name: string): unknown =>
  (values as Readonly<Record<string, unknown>> | undefined)?.[name];

/** The latencies and the options of plugins, which are listed only once they are given. */
function givenIn({ latency, plugin_config }: Scenario): Setting[] {
  return Object.entries({ ...plugin_config, latency }).flatMap(([section, values]) =>
    Object.entries(values).map(([name, value]) => ({
      name: `${section}.${name}`,
      value: typeof value === 'object' && !Array.isArray(value) ? JSON.stringify(value) : valueText(value),
      usual: DEFAULT,
      isSet: true,
      acts: true,
    })),
  );
}

/** What `set` can change. */
export function optionsOf(scenario: Scenario): Setting[] {
  const { release, config, scheduler_cache } = scenario;
  const [inEffect, usual] = [resolveSettings(scenario), resolveSettings({ release, config: {} })];
  return [
    { name: 'release', value: release, usual: release, isSet: false, acts: true, choices: RELEASES },
    ...OPTION_ROWS.map(({ section, name, type }) => ({
      name: `${section}.${name}`,
      value: valueText(valueIn(inEffect[section], name)),
      usual: valueText(valueIn(usual[section], name)),
      isSet: valueIn(config[section], name) !== undefined,
      acts: actsIn(release, name),
      choices: type === 'flag' ? [true, false] : undefined,
    })),
    {
      name: 'scheduler_cache',
      value: scheduler_cache ?? 'warm',
      usual: 'warm',
      isSet: scheduler_cache !== undefined,
      acts: true,
      choices: ['warm', 'cold'],
    },
    ...Object.entries(resolveFaults(scenario)).map(([name, budget]) => ({
      name: `faults.${name}`,
      value: String(budget),
      usual: '0',
      isSet: scenario.faults[name as FaultBudget] !== undefined,
      acts: true,
    })),
    ...givenIn(scenario),
  ];
}

export function quirksOf({ release, quirks }: Scenario): Setting[] {
  return QUIRK_ROWS.map(({ name, values }) => {
    const [usual, acts] = [releaseOf(release).quirks[name], actsIn(release, name)];
    const value = String((acts ? quirks[name] : undefined) ?? usual);
    return { name, value, usual: String(usual), isSet: quirks[name] !== undefined, acts, choices: values };
  });
}

export const settingsOf = (scenario: Scenario): Setting[] => [...optionsOf(scenario), ...quirksOf(scenario)];

/** For completion. */
export const assignmentsOf = (settings: readonly Setting[]): string[] =>
  settings.flatMap(({ name, choices = [''] }) => choices.map((choice) => `${name}=${choice}`));

/** The release, and what differs from it. */
export function changesOfModel(scenario: Scenario): string[] {
  const changed = settingsOf(scenario).filter(({ value, usual }) => value !== usual);
  return [scenario.release, ...changed.map(({ name, value }) => `${name}=${value}`)];
}

function settingTable(kind: string, settings: readonly Setting[], { release }: Scenario): Line {
  const rows = settings.map(({ name, value, usual, acts }) => {
    const note = value === usual ? '' : `changed from ${usual}`;
    return [name, value, acts ? note : `has no effect in ${release}`];
  });
  return { heading: [kind, 'value', ''], rows };
}

export function configLines(scenario: Scenario, word: string | undefined): Line[] {
  const all = settingsOf(scenario);
  if (word === undefined) {
    const shown = all.filter(({ name, isSet }) => isSet || MAIN.includes(name));
    return [settingTable('setting', shown, scenario), '"config all" shows the others, and "config WORD" some of them.'];
  }
  const shown = all.filter(({ name }) => word === 'all' || name.toLowerCase().includes(word.toLowerCase()));
  if (shown.length === 0)
    throw new InputError(
      unknownName(
        'setting',
        word,
        all.map(({ name }) => name),
      ),
    );
  const meaning = OPTION_ROWS.find(({ section, name }) => `${section}.${name}` === shown[0]?.name)?.meaning;
  return [settingTable('setting', shown, scenario), ...(meaning && shown.length === 1 ? [meaning] : [])];
}

/** Whether a quirk can do something in a scenario, as far as its kind tells. */
export function isQuirkInPlay(scenario: Scenario, name: string): boolean {
  const usesResources =
    scenario.hosts.some(({ numa, pci_devices, traits }) => numa ?? pci_devices ?? traits) ||
    Object.values(scenario.flavors).some(({ extra_specs, swap }) => extra_specs ?? swap);
  return (
    actsIn(scenario.release, name) &&
    (!isMoveQuirk(name) || hasMoves(scenario)) &&
    (!isResourceQuirk(name) || usesResources)
  );
}

export function quirkLines(scenario: Scenario, name: string | undefined): Line[] {
  const all = quirksOf(scenario);
  if (name === undefined) {
    const shown = all.filter((each) => each.isSet || isQuirkInPlay(scenario, each.name));
    const advice = '"quirk NAME" describes one, and "config all" also shows those that can do nothing here.';
    return [settingTable('quirk', shown, scenario), advice];
  }
  const row = QUIRK_ROWS.find((each) => each.name === name);
  if (!row)
    throw new InputError(
      unknownName(
        'quirk',
        name,
        all.map((each) => each.name),
      ),
    );
  return [
    settingTable(
      'quirk',
      all.filter((each) => each.name === name),
      scenario,
    ),
    `Its values are ${row.values.join(', ')}, and the fix is ${row.fix}.`,
    `Without the fix, ${row.cause}.`,
  ];
}
