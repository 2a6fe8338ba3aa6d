import * as affinity from './affinity.ts';
import * as aggregate from './aggregate.ts';
import * as capabilities from './capabilities.ts';
import type { Filter } from './filter.ts';
import * as hardware from './hardware.ts';
import * as hostState from './host-state.ts';
import * as image from './image.ts';
import * as retired from './retired.ts';

/** The built-in filters of any release, by their class name in Nova. */
export const FILTERS: ReadonlyMap<string, Filter> = new Map(
  Object.entries({ ...affinity, ...aggregate, ...capabilities, ...hardware, ...hostState, ...image, ...retired }),
);

/** To name one in a release that has lost it is a mistake, since that Nova would not start. */
export const RETIRED_FILTERS: readonly string[] = Object.keys(retired);

/** The others. */
export const FILTER_NAMES: readonly string[] = [...FILTERS.keys()]
  .filter((name) => !RETIRED_FILTERS.includes(name))
  .sort();
