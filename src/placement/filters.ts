import * as affinity from './filters/affinity.ts';
import * as aggregate from './filters/aggregate.ts';
import * as capabilities from './filters/capabilities.ts';
import type { Filter } from './filters/filter.ts';
import * as hostState from './filters/host-state.ts';
import * as image from './filters/image.ts';

/** The built-in filters, by their class name in Nova. */
export const FILTERS: ReadonlyMap<string, Filter> = new Map(
  Object.entries<Filter>({ ...affinity, ...aggregate, ...capabilities, ...hostState, ...image }),
);

export const FILTER_NAMES: readonly string[] = [...FILTERS.keys()].sort();
