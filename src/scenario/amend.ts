import { requestsOf } from './resolve.ts';
import type { RequestEntry, Scenario } from './types.ts';

/**
 * The scenario with more operations in one of its steps, or in a new last one. A request may arrive at any moment
 * of its step, so this covers one that was made while that step ran.
 */
export function withRequests(scenario: Scenario, index: number, requests: readonly RequestEntry[]): Scenario {
  const existing = scenario.steps[index];
  const parallel = [...(existing ? requestsOf(existing) : []), ...requests];
  const [only, another] = parallel;
  return { ...scenario, steps: scenario.steps.toSpliced(index, 1, only && !another ? only : { parallel }) };
}
