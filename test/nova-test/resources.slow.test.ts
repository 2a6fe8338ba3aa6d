import { describe, expect, it } from 'vitest';
import { renderView } from '../../src/viewer/formats.ts';
import { boot, host, SMALL } from '../support.ts';
import { cutAndDrawn, everyResource } from './resource-traces.ts';
import { everySetting, statementsOf, unshrunk } from './traces.ts';

const testOf = (trace) => renderView(trace, 'nova-test', 'race.json');
const exported = (scenario, property) =>
  testOf(unshrunk(scenario, ({ violations }) => violations.length > 0, { properties: [property] }));
const flat = (source) => source.replace(/\(\n +/g, '(').replace(/\n +(?! |self\.)/g, ' ');
const helpersIn = (source) => /class RaceTestCase[\s\S]*class Test/.exec(source)[0].match(/(?<=^ {4}def )\w+/gm);

const RESOURCE_SET_UP = /numa|pci|volume|inventory|traits|boot_resident|order_candidates/i;

describe('a test with resources', () => {
  it.each([
    ['forced-boots-overfill-cell', 'capacity', "self.assertGreater(self.cell_usage('h1', 0)['shared'], 2)"],
    ['live-migration-overfills-cell', 'capacity', "self.assertGreater(self.cell_usage('h2', 0)['shared'], 2)"],
    ['pinned-server-runs-unpinned', 'capacity', "self.assertIn('a', self.guests('h2'))"],
    ['resize-in-place-crashes-audit', 'usage-tracked', "self.assertIn('CPUPinningInvalid', self.crashes['h1'])"],
    ['swap-leaves-disk-short', 'usage-tracked', "self.assertGreater(10, self.tracked('h1', 'local_gb_used'))"],
    ['forbidden-trait-unknown', 'no-needless-failure', "self.assertEqual('ERROR', self.status('a'))"],
    ['pinned-server-holds-vcpu', 'guests-accounted', /^self.assertTrue\(self.is_pinned_without_pcpu\('p-.', 'h1'\)\)$/],
    [
      'live-migration-loses-pins',
      'pins-exclusive',
      "self.guest_pins('a', 'h2').intersection(self.guest_pins('b', 'h2'))",
    ],
  ])('asserts how %s violates %s, with only the helpers that it calls', (name, property, assertion) => {
    const source = exported(name, property);
    expect(statementsOf(source).at(-1)).toMatch(assertion);
    expect(helpersIn(source).filter((helper) => helper !== 'setUp' && !source.includes(`self.${helper}`))).toEqual([]);
    expect(source.split('\n').filter((line) => line.length > 79)).toEqual([]);
    expect(source).not.toMatch(/pci_pools|add_aliases|allow_volumes|hypervisor_type/);
    expect(source.includes('post_claim_migrate_data')).toBe(name.startsWith('live-'));
  });

  it('has none of that set-up for a scenario without them', () => {
    expect(testOf(everySetting())).not.toMatch(RESOURCE_SET_UP);
  });

  it('gives hosts their hardware, and a resident its place although no query would offer it', () => {
    const source = flat(testOf(everyResource()));
    expect(source).toContain(String.raw`self.add_aliases('a\'100', 'nic')`);
    expect(source).toContain("inventory={'PCPU': 4, 'CUSTOM_LICENCE': 2}, traits=['CUSTOM_FAST']");
    expect(source).toContain("self.add_leak('leaky', {'CUSTOM_LICENCE': 2})");
    expect(source).toContain("':isolated', volume=True, holding='VCPU:2,MEMORY_MB:2048,CUSTOM_LICENCE:1')");
    expect(source).toContain('def capabilities_as_traits');
  });

  it('boots a resident into the cell that the model gave it', () => {
    const cell = { dedicated: 0, shared: 2, memory_mb: 4096 };
    const scenario = {
      config: { compute: { packing_host_numa_cells_allocation_strategy: true } },
      hosts: [host('h1', { vcpus: 4, memory_mb: 8192, cpu_allocation_ratio: 1, numa: [cell, cell], spawn: 'fail' })],
      flavors: { small: { ...SMALL.small, extra_specs: { 'hw:numa_nodes': '1' } } },
      servers: ['a', 'b', 'c'].map((name) => ({ name, flavor: 'small', host: 'h1' })),
      steps: [boot('d', { flavor: 'plain' })],
    };
    scenario.flavors.plain = { ...SMALL.small, memory_mb: 512 };
    const cells = flat(exported(scenario, 'fault-names-cause')).match(/(?<=cells=\[\{'id': )\d/g);
    expect(cells).toEqual(['0', '0', '1']);
  });

  it('asks for fewer servers than its count, and decides what Placement draws', () => {
    const source = testOf(cutAndDrawn());
    expect(source).toContain("self.keep_numbers('m')");
    expect(statementsOf(source)).toEqual([
      "self.draw(keep=['h3'])",
      "self.boot('m', 'small', min_count=1, max_count=3)",
      "self.assertEqual('ERROR', self.status('m-1'))",
    ]);
  });
});

describe('a cloud that a test cannot start from', () => {
  const cloud = (more, extra_specs, release = 'zed') => ({
    release,
    config: { pci: { alias: ['gpu'] } },
    hosts: [host('h1', { spawn: 'fail' }), host('h2', { disabled: true, ...more })],
    flavors: { ...SMALL, own: { ...SMALL.small, extra_specs } },
    servers: [{ name: 'old', flavor: 'own', host: 'h2' }],
    steps: [boot('a')],
  });

  it.each([
    ['take more "gpu" devices than it has', cloud({}, { 'pci_passthrough:alias': 'gpu:1' })],
    ['API refuses with PciRequestAliasNotDefined', cloud({}, { 'pci_passthrough:alias': 'nic:1' })],
    ['would not grant what it holds of "h2"', cloud({}, { 'resources:VCPU': '9' })],
    ['starts with more CUSTOM_A in use', cloud({ resources: { CUSTOM_A: 1 }, leaked: { CUSTOM_A: 2 } }, {})],
    ['stein, ignores the resources', { ...cloud({}, { 'resources:VCPU': '2' }, 'stein'), config: {} }],
  ])('is refused: %s', (cause, scenario) => {
    expect(() => exported(scenario, 'fault-names-cause')).toThrow(cause);
  });
});
