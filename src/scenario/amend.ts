import { operationsOf } from './resolve.ts';
import type { Operation, Scenario } from './types.ts';

/**
 * The scenario with more operations in one of its steps, or in a new last one. A request may arrive at any moment
 * of its step, so this covers one that was made while that step ran.
 */
export function withOperations(scenario: Scenario, index: number, operations: readonly Operation[]): Scenario {
  const existing = scenario.steps[index];
  const parallel = [...(existing ? operationsOf(existing) : []), ...operations];
  const [only, another] = parallel;
  return { ...scenario, steps: scenario.steps.toSpliced(index, 1, only && !another ? only : { parallel }) };
}
