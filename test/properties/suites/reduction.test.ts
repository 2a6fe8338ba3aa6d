import { expect, it } from 'vitest';
import { arbitraryScenario } from '../../../properties/arbitraries/scenario.ts';
import { requestsOf } from '../../../src/scenario/requests.ts';
import { SAMPLE_RELEASES } from '../../support.ts';

import { comparison, smallScenario } from './reduction.ts';

/** The slow suite tries each reduction and each split by itself. */
const QUICK = { reductions: ['all'] };

it.each(['victoria', '2025.1', 'patched'])('the reduction loses nothing on generated moves of %s', (release) => {
  const { met, compare } = comparison(undefined, QUICK);
  const operations = ['delete', 'audit', 'break', 'restart', 'sudden-outage'];
  const overlapping = arbitraryScenario({
    release,
    moves: true,
    operations,
    maxHosts: 2,
    maxServers: 2,
    faults: [],
  }).filter(({ steps }) => steps.length <= 3 && Math.max(...steps.map((step) => requestsOf(step).length)) === 2);
  compare(overlapping, 6);
  expect(met.racing).toBeGreaterThanOrEqual(2);
});

it.each(SAMPLE_RELEASES)('the reduction loses nothing on generated scenarios of %s', (release) => {
  const { met, compare } = comparison(undefined, QUICK);
  compare(smallScenario(release, 2, 0), 20);
  // With a fault, two racing boots mostly have too many states.
  compare(smallScenario(release, 1, 1), 15);
  expect(met.compared).toBeGreaterThanOrEqual(10);
  expect(met.faulty).toBeGreaterThanOrEqual(12);
  expect(met.racing).toBeGreaterThanOrEqual(3);
  expect(met.violated).toBeGreaterThanOrEqual(1);
});
