import { guestsAccounted, noLeakedAllocation } from './accounting.ts';
import { faultNamesCause, hostBlame } from './blame.ts';
import { attemptLimit, noStuckBuild, singleGuest } from './builds.ts';
import { capacity } from './capacity.ts';
import { affinity, antiAffinity } from './groups.ts';
import type { Property } from './property.ts';
import { quota } from './quota.ts';

export const PROPERTIES: readonly Property[] = [
  capacity,
  antiAffinity,
  affinity,
  singleGuest,
  attemptLimit,
  quota,
  hostBlame,
  noStuckBuild,
  faultNamesCause,
  noLeakedAllocation,
  guestsAccounted,
];

export const PROPERTY_NAMES: readonly string[] = PROPERTIES.map(({ name }) => name);
