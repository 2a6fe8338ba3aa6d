import { expect, it } from 'vitest';
import { HOLDING_SUITES } from '../../../properties/suites/holding.ts';
import { runSuite } from '../../../properties/suites/search.ts';

const MOST_BATCHES = 17;

it.each(HOLDING_SUITES)('$name holds its invariants, in runs that reach the hard cases', (suite) => {
  // Grizzly has no late check, and no fault of its own for exhausted retries.
  const afterGrizzly = suite.options.release === 'grizzly' ? [] : ['late_check_failures', 'exhausted_retries'];
  let unreached = suite.name.includes('moves')
    ? ['late_check_failures']
    : ['conflicts', 'reschedules', 'deletes_in_build', ...afterGrizzly];
  for (let seed = 1; seed <= MOST_BATCHES && unreached.length > 0; seed++) {
    // A scenario whose violations are excused is searched twice. Later batches only fill the gaps.
    const scenarios = seed > 1 || suite.name.includes('moves') ? 10 : suite.excusesQuirks ? 20 : 40;
    const { failure, reached } = runSuite(suite, { seed, scenarios, runsEach: 12 });
    if (failure) expect.fail(failure);
    unreached = unreached.filter((name) => !(reached[name] > 0));
  }
  expect(unreached).toEqual([]);
});
