import { pluginSet } from '../cloud/open.ts';
import type { Plugin } from '../plugins/plugin.ts';
import { rankWithPlugins } from '../plugins/rank.ts';
import { type RankInput, type RankResult, rank as rankAlone } from '../ranking/rank.ts';
import { openOptionsFor } from './options.ts';

export interface RankOptions {
  /** Objects, or the paths of files. Only their filters and weighers count. */
  readonly plugins?: readonly (Plugin | string)[];
  /** Runs the Python plugins and dotted classes: `victoria`, `zed`, `2025.1`, or the path of a Python that has Nova. */
  readonly python?: string;
  /** The plugins' own options, by section. */
  readonly plugin_config?: Readonly<Record<string, Readonly<Record<string, unknown>>>>;
}

/**
 * Filters and weighs hosts for one request, as Nova's scheduler does. Capacity is not checked: that is Placement's job.
 * @throws Error if the input is malformed, or names an unknown filter or weigher.
 */
export function rank(input: RankInput, options?: RankOptions): RankResult;
export function rank(input: RankInput): RankResult;
export function rank(input: RankInput, options?: RankOptions): RankResult {
  // `inputs.map(rank)` gives a number.
  if (typeof options !== 'object') return rankAlone(input);
  const { plugins = [], python } = openOptionsFor('rank', options);
  const mayImport = python !== undefined;
  return rankWithPlugins(input, options.plugin_config ?? {}, (setup) =>
    pluginSet(plugins, { ...setup, python, mayImport, classes: mayImport ? setup.classes : [] }),
  );
}
