// The warnings that follow from a scenario itself, however it was written.

import { printable } from '../base/printable.ts';
import { idleQuirks } from './idle-quirks.ts';
import { idleOptions, ignoredIn } from './ignored.ts';
import { settingsWithNoEffect } from './no-effect.ts';
import { asWarnings, identityOf, type Remark, type Warning } from './remarks.ts';
import type { Scenario } from './types.ts';
import { unlikelyIn } from './unlikely.ts';
import { usesOf } from './uses.ts';

export type Warn = (warnings: readonly string[]) => void;

function remarksOn(scenario: Scenario): Remark[] {
  const uses = usesOf(scenario);
  return [
    ...ignoredIn(scenario, uses),
    ...idleOptions(scenario),
    ...unlikelyIn(scenario, uses),
    ...idleQuirks(scenario, uses),
  ];
}

export const warningsOf = (scenario: Scenario): Warning[] => [
  ...settingsWithNoEffect(scenario),
  ...asWarnings(remarksOn(scenario)),
];

/** What further requests have brought up, such as the first use of a flavor. */
export function addedWarnings(before: Scenario, after: Scenario): string[] {
  const now = remarksOn(after);
  const told = new Set(now.length > 0 ? remarksOn(before).map(identityOf) : []);
  return asWarnings(now.filter((remark) => !told.has(identityOf(remark)))).map(([, cause]) => printable(cause));
}
