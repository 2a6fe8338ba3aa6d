import { boot, host, SMALL } from '../support.ts';
import { unshrunk } from './traces.ts';

const violating = (scenario, property: string, words = '') =>
  unshrunk(scenario, ({ violations }) => violations[0]?.message.includes(words), { properties: [property] });

const equipped = (name: string, more = {}) =>
  host(name, {
    traits: ['CUSTOM_FAST'],
    resources: { CUSTOM_LICENCE: 2 },
    pci_devices: { "a'100": 2 },
    numa: [{ dedicated: 4, shared: 8, memory_mb: 16384 }],
    ...more,
  });

const big = (name: string, more = {}) =>
  equipped(name, { memory_mb: 163_840, numa: [{ dedicated: 4, shared: 8, memory_mb: 163_840 }], ...more });

const DECOYS = [
  big('slow', { traits: [] }),
  big('old', { traits: ['CUSTOM_FAST', 'COMPUTE_TRUSTED_CERTS'] }),
  big('leaky', { leaked: { CUSTOM_LICENCE: 2 } }),
  big('bare', { pci_devices: { nic: 1 } }),
  big('narrow', { numa: [1, 1].map((dedicated) => ({ dedicated, shared: 4, memory_mb: 81_920 })) }),
  big('isolated'),
];

const member = (name: string) =>
  boot(name, { group: 'web', volume: true, image_properties: { hw_cpu_policy: 'dedicated' } });

/** Two members race for h1. Each big host would win instead, if the one setting that rules it out were lost. */
const EVERY_RESOURCE = {
  name: 'every resource',
  config: {
    scheduler: { enable_isolated_aggregate_filtering: true, limit_tenants_to_placement_aggregate: true },
    filter_scheduler: {
      enabled_filters: ['ServerGroupAntiAffinityFilter', 'NUMATopologyFilter', 'PciPassthroughFilter'],
      weight_classes: ['RAMWeigher'],
    },
    workarounds: { disable_group_policy_check_upcall: true },
  },
  hosts: [equipped('h1'), ...DECOYS, big('theirs')],
  aggregates: {
    ours: { hosts: ['h1', ...DECOYS.map(({ name }) => name)], metadata: { filter_tenant_id: 'alpha' } },
    apart: { hosts: ['isolated'], metadata: { 'trait:CUSTOM_SECRET': 'required' } },
  },
  flavors: {
    small: {
      vcpus: 2,
      memory_mb: 2048,
      root_gb: 500,
      extra_specs: {
        'trait:CUSTOM_FAST': 'required',
        'trait:COMPUTE_TRUSTED_CERTS': 'forbidden',
        'resources:CUSTOM_LICENCE': '1',
        'pci_passthrough:alias': "a'100:1",
      },
    },
    unknown: { ...SMALL.small, extra_specs: { 'pci_passthrough:alias': 'none:1' } },
  },
  groups: { web: { policy: 'anti-affinity' } },
  servers: [{ name: 'first', flavor: 'small', host: 'isolated', volume: true }],
  steps: [boot('refused', { flavor: 'unknown' }), { parallel: [member('a'), member('b')] }],
};

export const everyResource = () => violating(EVERY_RESOURCE, 'anti-affinity', 'h1');

/** Quota leaves one server of three, and Placement's draw leaves it only the host that is broken. */
const CUT_AND_DRAWN = {
  config: {
    scheduler: { max_placement_results: 1 },
    placement: { randomize_allocation_candidates: true },
    quota: { instances: 1 },
  },
  hosts: [host('h1'), host('h2'), host('h3', { spawn: 'fail' })],
  flavors: SMALL,
  steps: [boot('m', { count: 3, min_count: 1 })],
};

export const cutAndDrawn = () => violating(CUT_AND_DRAWN, 'no-needless-failure');
