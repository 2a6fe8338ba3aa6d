import { expect, it } from 'vitest';
import { HOLDING_SUITES } from './holding.ts';
import { runSuite } from './search.ts';

it.each(HOLDING_SUITES)('$name holds its invariants, in runs that reach the hard cases', (suite) => {
  const { failure, reached } = runSuite(suite, { seed: 1, scenarios: 40, runsEach: 12 });
  if (failure) expect.fail(failure);
  expect(reached.conflicts).toBeGreaterThan(0);
  expect(reached.reschedules).toBeGreaterThan(0);
  expect(reached.deletes_in_build).toBeGreaterThan(0);
  // Grizzly has no late check, and no fault of its own for exhausted retries.
  if (suite.options.release === 'grizzly') return;
  expect(reached.late_check_failures).toBeGreaterThan(0);
  expect(reached.exhausted_retries).toBeGreaterThan(0);
});

it('shrinks a failure in scenario and schedule, and explains it', () => {
  const options = { release: 'patched', quirks: { delete_counts_as_failed_build: true } } as const;
  const suite = { name: 'planted', options, properties: ['host-blame'] };
  const { failure = '' } = runSuite(suite, { seed: 1, scenarios: 1000, runsEach: 10 });
  expect(failure).toMatch(/^host-blame is violated/);
  expect(failure).toContain('--quirk delete_counts_as_failed_build=false');
  const scenario = JSON.parse(failure.split('Scenario: ')[1]);
  expect(scenario.hosts).toHaveLength(1);
  expect(scenario.steps).toMatchObject([{ parallel: [{ boot: expect.any(String) }, { delete: expect.any(String) }] }]);
});
