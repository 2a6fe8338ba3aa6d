import type { Era } from '../../nova/releases.ts';
import * as affinity from './affinity.ts';
import * as aggregate from './aggregate.ts';
import { GRIZZLY_FILTERS, MITAKA_FILTERS } from './before-placement.ts';
import * as capabilities from './capabilities.ts';
import type { Filter } from './filter.ts';
import * as hostState from './host-state.ts';
import * as image from './image.ts';

const ZED_FILTERS: Readonly<Record<string, Filter>> = {
  ...affinity,
  ...aggregate,
  ...capabilities,
  ...hostState,
  ...image,
};

/** Each era's built-in filters, by their class name in Nova. Grizzly runs all of them for every server. */
export const FILTERS: Readonly<Record<Era, ReadonlyMap<string, Filter>>> = {
  grizzly: new Map(
    Object.entries({ ...ZED_FILTERS, ...GRIZZLY_FILTERS }).map(([name, filter]) => [
      name,
      { ...filter, oncePerRequest: false },
    ]),
  ),
  mitaka: new Map(Object.entries({ ...ZED_FILTERS, ...MITAKA_FILTERS })),
  zed: new Map(Object.entries(ZED_FILTERS)),
};

/** The filters that every era has. */
export const FILTER_NAMES: readonly string[] = [...FILTERS.zed.keys()].sort();

/** The filters that only the eras without Placement have. */
export const RETIRED_FILTERS: readonly string[] = [...FILTERS.mitaka.keys()].filter((name) => !FILTERS.zed.has(name));
