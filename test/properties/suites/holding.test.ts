import { expect, it } from 'vitest';
import { HOLDING_SUITES } from '../../../properties/suites/holding.ts';
import { runSuite } from '../../../properties/suites/search.ts';

const MOST_BATCHES = 5;

it.each(HOLDING_SUITES)('$name holds its invariants, in runs that reach the hard cases', (suite) => {
  // Grizzly has no late check, and no fault of its own for exhausted retries.
  const afterGrizzly = suite.options.release === 'grizzly' ? [] : ['late_check_failures', 'exhausted_retries'];
  let unreached = ['conflicts', 'reschedules', 'deletes_in_build', ...afterGrizzly];
  for (let seed = 1; seed <= MOST_BATCHES && unreached.length > 0; seed++) {
    const { failure, reached } = runSuite(suite, { seed, scenarios: 40, runsEach: 12 });
    if (failure) expect.fail(failure);
    unreached = unreached.filter((name) => !(reached[name] > 0));
  }
  expect(unreached).toEqual([]);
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
