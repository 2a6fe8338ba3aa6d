import { fileURLToPath } from 'node:url';
import { compareLines } from '../../src/cli/compare-results.ts';
import { compare } from '../../src/library/functions.ts';

export const RACE = 'anti-affinity-no-late-check';
export const SLOT = fileURLToPath(new URL('../fixtures/hooks/reserved-slot.ts', import.meta.url));
export const LATE_CHECK = { 'workarounds.disable_group_policy_check_upcall': false };

export const change = (scenario, after, options = {}) =>
  compare(scenario, scenario, { runs: 50, out: null, after, ...options });
export const textOf = (report) => compareLines(report).join(' ').replace(/\s+/g, ' ');

/** Each violation as its kind, its property and any cause. */
export const changesIn = (report) =>
  ['opened', 'closed', 'kept', 'undecided'].flatMap((kind) =>
    report[kind].map(({ property, cause }) => `${kind} ${property}${cause ? `: ${cause}` : ''}`),
  );
