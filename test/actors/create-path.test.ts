import { describe, expect, it } from 'vitest';
import { checkModel } from '../../src/check/check.ts';
import { outcomesOfModel } from '../../src/check/outcomes.ts';
import { runModel } from '../../src/check/run.ts';
import { boot, host, modelOf, SMALL } from '../support.ts';

async function hostsOfA(filter_scheduler, hosts) {
  const model = modelOf({ config: { filter_scheduler }, hosts, flavors: SMALL, steps: [boot('a')] });
  const { outcomes } = await outcomesOfModel(model, { runs: 200 });
  return outcomes.map(({ outcome }) => outcome.servers.a.host).sort();
}

describe('the final pick', () => {
  const hosts = [host('h1'), host('h2'), host('h3'), host('weak', { memory_mb: 4096 })];

  it('takes the first of equal hosts', async () => expect(await hostsOfA({}, hosts)).toEqual(['h1']));

  it('stays within host_subset_size', async () =>
    expect(await hostsOfA({ host_subset_size: 2 }, hosts)).toEqual(['h1', 'h2']));

  it('shuffles exact ties only', async () =>
    expect(await hostsOfA({ shuffle_best_same_weighed_hosts: true }, hosts)).toEqual(['h1', 'h2', 'h3']));
});

describe('the create path', () => {
  it('queues builds for a slot and finishes them all', () => {
    const config = { DEFAULT: { max_concurrent_builds: 1 } };
    const model = modelOf({ config, hosts: [host('h1')], flavors: SMALL, steps: [boot('a', { burst: 3 })] });
    const { outcome, violations } = runModel(model);
    expect(Object.values(outcome.servers).map(({ status }) => status)).toEqual(['ACTIVE', 'ACTIVE', 'ACTIVE']);
    expect(violations).toEqual([]);
  });

  it('refuses a group whose filter is not enabled', () => {
    const { outcome } = runModel(
      modelOf({
        config: { filter_scheduler: { enabled_filters: 'ComputeFilter' } },
        hosts: [host('h1')],
        flavors: SMALL,
        groups: { g: { policy: 'affinity' } },
        steps: [boot('a', { group: 'g' })],
      }),
    );
    expect(outcome.servers.a.fault).toBe('UnsupportedPolicyException');
  });

  it('treats __proto__ and the names of services as ordinary names', () => {
    const { outcome } = runModel(modelOf({ hosts: [host('database')], flavors: SMALL, steps: [boot('__proto__')] }));
    expect(Object.entries(outcome.servers)).toEqual([
      ['__proto__', { status: 'ACTIVE', host: 'database', fault: null }],
    ]);
  });

  it('gives the quota up with the recheck off', async () => {
    const config = { quota: { instances: 1, recheck_quota: false } };
    const model = modelOf({ config, hosts: [host('h1')], flavors: SMALL, steps: [boot('a', { burst: 2 })] });
    const { violations } = await checkModel(model, { runs: 50 });
    expect(violations.map(({ property }) => property)).toEqual(['quota']);
  });
});
