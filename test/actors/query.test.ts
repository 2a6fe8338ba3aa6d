import { describe, expect, it } from 'vitest';
import { outcomesOfModel } from '../../src/check/outcomes.ts';
import { host, modelOf } from '../support.ts';

const flavors = (extra_specs = {}) => ({ f: { vcpus: 1, memory_mb: 1024, root_gb: 10, extra_specs } });
const HOSTS = [host('h1'), host('h2'), host('h3')];

/** Every way in which server `name` can end. */
async function endsOf(scenario, name = 'a') {
  const model = modelOf({ hosts: HOSTS, flavors: flavors(), steps: [{ boot: 'a', flavor: 'f' }], ...scenario });
  const { outcomes } = await outcomesOfModel(model, { exhaustive: true });
  const ends = outcomes.map(
    ({ outcome: { servers } }) => servers[name].host ?? servers[name].fault ?? servers[name].status,
  );
  return [...new Set(ends)].sort();
}

describe('the limit on candidates', () => {
  const limited = (max_placement_results, randomize_allocation_candidates) => ({
    config: { scheduler: { max_placement_results }, placement: { randomize_allocation_candidates } },
  });

  it('keeps the first hosts, or any that can be drawn', async () => {
    expect(await endsOf(limited(1, false))).toEqual(['h1']);
    expect(await endsOf(limited(1, true))).toEqual(['h1', 'h2', 'h3']);
  });

  it('breaks ties among the drawn hosts in their declared order', async () => {
    expect(await endsOf(limited(2, true))).toEqual(['h1', 'h2']);
    expect(await endsOf(limited(3, true))).toEqual(['h1']);
  });
});

describe('the request filters', () => {
  const isolated = {
    config: { scheduler: { enable_isolated_aggregate_filtering: true } },
    hosts: [{ ...host('h1'), traits: ['CUSTOM_GPU'] }, host('h2')],
    aggregates: { gpu: { hosts: ['h1'], metadata: { 'trait:CUSTOM_GPU': 'required' } } },
  };

  it('keep an isolated aggregate for the servers that require its trait', async () => {
    expect(await endsOf(isolated)).toEqual(['h2']);
    expect(await endsOf({ ...isolated, flavors: flavors({ 'trait:CUSTOM_GPU': 'required' }) })).toEqual(['h1']);
  });

  it.each([
    ['alpha', false, 'h3'],
    ['beta', false, 'h1'],
    ['beta', true, 'NoValidHost'],
  ])('send a server to the aggregate of %s, required: %s', async (owner, isRequired, end) => {
    const scheduler = {
      limit_tenants_to_placement_aggregate: true,
      placement_aggregate_required_for_tenants: isRequired,
    };
    const aggregates = { own: { hosts: ['h3'], metadata: { filter_tenant_id_1: owner } } };
    expect(await endsOf({ config: { scheduler }, aggregates })).toEqual([end]);
  });
});

describe('PCI aliases', () => {
  const wanting = { flavors: flavors({ 'pci_passthrough:alias': 'gpu:1' }) };

  it('must be defined', async () => {
    expect(await endsOf(wanting)).toEqual(['PciRequestAliasNotDefined']);
    const config = { pci: { alias: '{"name": "gpu", "vendor_id": "10de"}' } };
    expect(await endsOf({ ...wanting, config })).toEqual(['MaxRetriesExceeded']);
  });

  it('are claimed on the host, so the loser of a race goes to its alternate', async () => {
    const scenario = {
      ...wanting,
      config: { filter_scheduler: { enabled_filters: ['PciPassthroughFilter'] } },
      hosts: [host('h1'), { ...host('h2'), pci_devices: { gpu: 1 } }, { ...host('h3'), pci_devices: { gpu: 1 } }],
      steps: [{ boot: 'a', flavor: 'f', burst: 2 }],
    };
    const { outcomes } = await outcomesOfModel(modelOf(scenario), { exhaustive: true });
    for (const { outcome } of outcomes) {
      expect(
        Object.values(outcome.servers)
          .map((server) => server.host)
          .sort(),
      ).toEqual(['h2', 'h3']);
    }
    expect(outcomes.some(({ outcome }) => outcome.hosts.h2.failed_builds === 1)).toBe(true);
  });
});

describe('min_count', () => {
  const steps = [{ boot: 'a', flavor: 'f', count: 3, min_count: 2 }];

  it.each([
    [{ cores: 2 }, 'NOT_CREATED'],
    [{ cores: 1 }, 'TooManyInstances'],
    [{ cores: 2, instances: -1 }, 'TooManyInstances'],
  ])('with the quota %o leaves the last server %s', async (quota, end) => {
    expect(await endsOf({ config: { quota }, steps }, 'a-3')).toEqual([end]);
  });
});
