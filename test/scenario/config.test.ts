import { expect, test } from 'vitest';
import { releaseOf } from '../../src/nova/releases.ts';
import { applyOverrides } from '../../src/scenario/overrides.ts';
import { load, refusal } from './sample.ts';

const scheduling = (options: object) => ({ filter_scheduler: options });

test.each([
  [releaseOf('zed').defaults, releaseOf('zed').defaults],
  [{ quota: { recheck_quota: 'Off', cores: '-1', server_groups: -1 } }, { quota: { recheck_quota: false, cores: -1 } }],
  [
    { default: { cpu_allocation_ratio: '0.0', initial_cpu_allocation_ratio: 4 } },
    { DEFAULT: { cpu_allocation_ratio: 4 } },
  ],
  [{ DEFAULT: { ram_allocation_ratio: 0 } }, {}],
  [
    scheduling({ enabled_filters: 'ComputeFilter, IoOpsFilter,' }),
    scheduling({ enabled_filters: ['ComputeFilter', 'IoOpsFilter'] }),
  ],
  [
    scheduling({ weight_classes: 'nova.scheduler.weights.ram.RAMWeigher' }),
    scheduling({ weight_classes: ['RAMWeigher'] }),
  ],
  [scheduling({ weight_classes: ['nova.scheduler.weights.all_weighers'] }), {}],
])('config %# is read as Nova reads it', (config, expected) => {
  const { scenario, warnings } = load({ config });
  expect([scenario.config, warnings]).toStrictEqual([expected, []]);
});

test.each([
  [{ DEFAULT: { debug: true } }, {}, 'DEFAULT.debug is not modelled'],
  [{ oslo_messaging_rabbit: { ssl: true } }, {}, 'section oslo_messaging_rabbit is not modelled'],
  [{ conductor: { workers: 4 } }, {}, 'section conductor is not modelled'],
  [{ quota: { server_groups: 0 } }, {}, 'allows 0 groups'],
  [{ scheduler: { workers: 0 } }, {}, 'one per CPU'],
  [scheduling({ enabled_filters: 'JsonFilter' }), scheduling({ enabled_filters: [] }), 'JsonFilter is not'],
  [scheduling({ weight_classes: 'MetricsWeigher' }), scheduling({ weight_classes: [] }), 'MetricsWeigher is not'],
])('%j is dropped with a warning', (config, kept, warning) => {
  const { scenario, warnings } = load({ config });
  expect([scenario.config, warnings]).toEqual([kept, [expect.stringContaining(warning)]]);
});

test.each([
  [{ DEFAULT: { scheduler_max_attempts: 2 } }, 'is an old name. Write it as scheduler.max_attempts.'],
  [{ DEFAULT: { scheduler_default_filters: '' } }, 'Write it as filter_scheduler.enabled_filters.'],
  [{ scheduler: { host_subset_size: 2 } }, 'belongs in section filter_scheduler'],
  [{ libvirt: { cpu_allocation_ratio: 2 } }, 'belongs in section DEFAULT'],
  [{ max_attempts: 2 }, 'belongs in section scheduler'],
  [{ scheduler: { max_atempts: 2 } }, 'Did you mean "max_attempts"?'],
  [{ sheduler: {} }, 'Did you mean "scheduler"?'],
  [{ scheduler: { max_attempts: 0 } }, 'of at least 1, not 0'],
  [{ quota: { recheck_quota: 'maybe' } }, 'true or false'],
  [scheduling({ soft_affinity_weight_multiplier: -1 }), 'of at least 0'],
  [scheduling({ weight_classes: 'RamWeigher' }), 'Did you mean "RAMWeigher"?'],
])('%j is refused', (config, message) => {
  expect(refusal(() => load({ config }))).toContain(message);
});

test("a plugin's filter is accepted when it is named, or may yet be", () => {
  const config = scheduling({ enabled_filters: ['Mine'] });
  expect(load({ config }, { extraFilters: ['Mine'] }).scenario.config).toEqual(config);
  expect(load({ config, plugins: ['p.ts'] }).scenario.config).toEqual(config);
  expect(refusal(() => load({ config }))).toContain('unknown filter "Mine"');
});

test('flags change what they name and keep the rest', () => {
  const original = load({ config: { scheduler: { workers: 3 } }, expect: ['quota'] }).scenario;
  const { scenario, warnings } = applyOverrides(original, {
    quirks: ['delete_counts_as_failed_build=false'],
    set: ['scheduler.max_attempts=5', 'latency.rpc=7ms', 'faults.audits=1', 'DEFAULT.debug=true'],
    ignoreExpect: true,
  });
  expect(scenario).toEqual({
    ...original,
    quirks: { delete_counts_as_failed_build: false },
    config: { scheduler: { workers: 3, max_attempts: 5 } },
    latency: { rpc: '7ms' },
    faults: { audits: 1 },
    expect: [],
  });
  expect(warnings).toEqual([expect.stringMatching(/^--set DEFAULT.debug=true: /)]);
  expect(original.config).toEqual({ scheduler: { workers: 3 } });
});

test.each([
  [{ release: 'zeb' }, '--release zeb: unknown release "zeb". Did you mean "zed"?'],
  [{ quirks: ['x'] }, '--quirk x: expected name=value.'],
  [{ quirks: ['__proto__=true'] }, '--quirk __proto__=true: unknown quirk'],
  [{ set: ['max_attempts=2'] }, '--set max_attempts=2: option "max_attempts" belongs in section scheduler'],
  [{ set: ['quota.cores='] }, '--set quota.cores=: cores must be a whole number'],
  [{ set: ['faults.audit=1'] }, 'Did you mean "audits"?'],
])('%j names its flag', (overrides, message) => {
  expect(refusal(() => applyOverrides(load().scenario, overrides))).toContain(message);
});
