import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Nova } from '../../src/bridge/nova.ts';
import { openScenario, openTrace } from '../../src/cloud/open.ts';
import { check } from '../../src/library/index.ts';
import { conform } from '../../src/on-nova/conform.ts';
import { replayOnNova } from '../../src/on-nova/replay.ts';
import { withNova } from '../../src/on-nova/with-nova.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const CELLS = [
  { dedicated: 2, shared: 4, memory_mb: 8192 },
  { dedicated: 2, shared: 4, memory_mb: 8192, pages_1g: 2 },
];
const flavor = (extra_specs) => ({ ...SMALL.small, extra_specs });
const enabled_filters = ['ComputeFilter', 'NUMATopologyFilter', 'PciPassthroughFilter'];

/** A pinned server on a volume moves live, and a boot that quota cuts down needs all that one host has. */
const HARDWARE = {
  config: { filter_scheduler: { enabled_filters }, quota: { instances: 3 } },
  hosts: [
    host('h1', { numa: CELLS, pci_devices: { gpu: 2 }, resources: { VGPU: 2 }, traits: ['CUSTOM_SSD'] }),
    host('h2', { vcpus: 0, numa: [{ dedicated: 3, shared: 0, memory_mb: 16384 }], leaked: { PCPU: 1 } }),
  ],
  flavors: {
    pinned: flavor({ 'hw:cpu_policy': 'dedicated' }),
    device: flavor({ 'pci_passthrough:alias': 'gpu:1' }),
    rich: flavor({ 'hw:mem_page_size': 'large', 'pci_passthrough:alias': 'gpu:1', 'resources:VGPU': '1' }),
    uneven: flavor({ 'hw:numa_nodes': '2' }),
  },
  servers: [
    { name: 'a', flavor: 'pinned', host: 'h1', volume: true },
    { name: 'b', flavor: 'device', host: 'h1' },
  ],
  steps: [
    {
      parallel: [
        { live_migrate: 'a' },
        boot('c', { flavor: 'uneven' }),
        boot('d', { flavor: 'rich', count: 2, min_count: 1, image_properties: { 'trait:CUSTOM_SSD': 'required' } }),
      ],
    },
  ],
};

const DRAW = {
  config: { scheduler: { max_placement_results: 1 }, placement: { randomize_allocation_candidates: true } },
  hosts: [host('h1'), host('h2'), host('h3')],
  flavors: SMALL,
  steps: [boot('a', { volume: true })],
};

async function expectAgreement(nova, scenario, runs) {
  const report = await conform(nova, openScenario(scenario), { runs });
  expect(report).toMatchObject({ steered: runs, recorded: runs, undecided: 0, disagreements: [] });
}

it.each(['victoria', '2025.1'])('agrees with %s on cells, devices, traits, volumes and a cut boot', (release) =>
  withNova(release, {}, (nova) => expectAgreement(nova, HARDWARE, 1)),
);

describe('on Zed', () => {
  let nova: Nova;
  beforeAll(async () => {
    nova = await Nova.start('zed');
  });
  afterAll(() => nova.stop());

  it("steers Placement's sample by the model's picks", () => expectAgreement(nova, DRAW, 2));

  it('refuses a server that starts out on shared CPUs which its host does not have', async () => {
    const scenario = { ...DRAW, hosts: [HARDWARE.hosts[1]], servers: [{ name: 'old', flavor: 'small', host: 'h2' }] };
    await expect(conform(nova, openScenario(scenario))).rejects.toThrow(/VCPU on h2, which has none/);
  });

  it.each([
    ['revert-pins-twice', 'pins-exclusive'],
    ['resize-in-place-crashes-audit', 'usage-tracked'],
  ])("finds in Nova's own state that %s violates %s", async (scenario, property) => {
    const { violations } = await check(scenario, { runs: 2000, properties: [property], out: sandbox().folder });
    expect(await replayOnNova(nova, openTrace(violations[0].trace))).toMatchObject({
      status: 'reproduced',
      first_difference: null,
      violations: expect.arrayContaining([expect.objectContaining({ property, message: violations[0].message })]),
    });
  });
});
