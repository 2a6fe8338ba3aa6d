import { expect, it } from 'vitest';
import { layoutOf } from '../../src/bridge/layout.ts';
import { boot, host, modelOf, SMALL } from '../support.ts';

it("names weighers by their paths, and leaves out a filter that the Nova's release lacks", () => {
  const { scenario, env } = modelOf({
    config: {
      filter_scheduler: {
        enabled_filters: ['AvailabilityZoneFilter', 'ComputeFilter'],
        weight_classes: ['RAMWeigher'],
      },
    },
    hosts: [host('h1')],
    flavors: SMALL,
    steps: [boot('a')],
  });
  const options = (filters) => ({
    options: expect.arrayContaining([
      ['filter_scheduler', 'enabled_filters', filters],
      ['filter_scheduler', 'weight_classes', ['nova.scheduler.weights.ram.RAMWeigher']],
    ]),
  });
  expect(layoutOf(scenario, env, 'zed')).toMatchObject(options(['AvailabilityZoneFilter', 'ComputeFilter']));
  expect(layoutOf(scenario, env, '2025.1')).toMatchObject(options(['ComputeFilter']));
});
