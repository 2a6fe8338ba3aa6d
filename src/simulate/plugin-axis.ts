// A scenario may name what a plugin defines, so it is opened anew with each of the plugins that are compared.

import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { type LoadedScenario, openScenario } from '../cloud/open.ts';
import { type OpenRequest, openTogether } from '../cloud/open-together.ts';
import type { Plugin } from '../plugins/plugin.ts';

export const PLUGIN = 'plugin';
const NONE = 'none';

export type VaryValue = string | number | boolean;
export type Axis = readonly [name: string, values: readonly VaryValue[]];
/** Only the values of `plugin` may be objects. */
export type GivenAxis = readonly [name: string, values: readonly (VaryValue | Plugin)[]];

export type Subject = Pick<OpenRequest, 'source' | 'options'>;

const labelOf = (value: VaryValue | Plugin, index: number): VaryValue =>
  typeof value === 'object' ? `object ${index + 1}` : value;

function sourcesOf(value: VaryValue | Plugin): (Plugin | string)[] {
  if (typeof value === 'object') return [value];
  if (value === NONE) return [];
  const files = `${value}`.split(',').map((file) => file.trim());
  if (files.includes('')) throw new InputError(`--vary ${PLUGIN}: a value is empty. Write "${NONE}" for no plugin.`);
  return files;
}

/** Two columns that run the same code would read as a change without effect. */
function requireDistinct(opened: readonly LoadedScenario[], labels: readonly VaryValue[]): void {
  const sets = opened.map(({ plugins }) => plugins.loaded.map(({ file, plugin }) => file ?? plugin));
  for (const [index, own] of sets.entries()) {
    const twin = sets.findIndex((other) => other.length === own.length && other.every((each, at) => each === own[at]));
    if (twin < index && labels[twin] !== labels[index]) {
      throw new InputError(
        printable(
          `--vary ${PLUGIN}: ${labels[twin]} and ${labels[index]} come to the same plugins. Each is added to those of the scenario and of --plugin, so name it only here.`,
        ),
      );
    }
  }
}

/** Gives the scenario for each value of `plugin`, or once if that is not varied, and the axes with text for objects. */
export function openEach(
  { source, options }: Subject,
  given: readonly GivenAxis[],
): { opened: LoadedScenario[]; axes: Axis[]; warnings: string[] } {
  const values = new Map(given).get(PLUGIN) ?? [];
  const labels = values.map(labelOf);
  const requests = values.map((value, index): OpenRequest => {
    const setting = printable(`${PLUGIN}=${labels[index]}`);
    return {
      source,
      options: { ...options, plugins: [...(options.plugins ?? []), ...sourcesOf(value)] },
      label: `with ${setting}`,
      reword: (error) => `With ${setting}: ${error}`,
    };
  });
  const opened = requests.length > 0 ? openTogether(requests) : [openScenario(source, options)];
  requireDistinct(opened, labels);
  return {
    opened,
    axes: given.map(([name, own]) => [name, own.map(labelOf)]),
    warnings: [...new Set(opened.flatMap(({ warnings }) => warnings))],
  };
}
