import { guestsAccounted, noLeakedAllocation, noStrandedCapacity } from './accounting.ts';
import { faultNamesCause, hostBlame } from './blame.ts';
import { attemptLimit, noStuckBuild, singleGuest, staysDeleted } from './builds.ts';
import { capacity, forcedHostConsistent } from './capacity.ts';
import { pinsExclusive } from './cells.ts';
import { affinity, antiAffinity } from './groups.ts';
import { guestSurvives, usageTracked } from './moves.ts';
import { noNeedlessFailure, softPolicyHonoured } from './placement-quality.ts';
import type { Property } from './property.ts';
import { quota } from './quota.ts';
import { refusalHarmless } from './refusals.ts';

export const PROPERTIES: readonly Property[] = [
  capacity,
  antiAffinity,
  affinity,
  singleGuest,
  attemptLimit,
  quota,
  hostBlame,
  forcedHostConsistent,
  noStuckBuild,
  faultNamesCause,
  noLeakedAllocation,
  guestsAccounted,
  staysDeleted,
  usageTracked,
  pinsExclusive,
  guestSurvives,
  refusalHarmless,
  noStrandedCapacity,
  noNeedlessFailure,
  softPolicyHonoured,
];

export const PROPERTY_NAMES: readonly string[] = PROPERTIES.map(({ name }) => name);
