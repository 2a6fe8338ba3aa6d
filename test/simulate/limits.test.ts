import { describe, expect, it } from 'vitest';
import { simulate } from '../../src/library/index.ts';
import { limitsOf } from '../../src/simulate/limits/limits.ts';
import { simulationPage } from '../../src/simulate/page.ts';
import { simulationCsv, simulationLines } from '../../src/simulate/tables.ts';
import { boot, host, modelOf, SMALL } from '../support.ts';

const quota = { instances: -1, cores: -1, ram: -1, server_group_members: -1 };
const sized = (extra_specs, vcpus = 1) => ({ ...SMALL.small, vcpus, extra_specs });
const CLOUD = {
  config: { quota },
  hosts: [host('h1'), host('h2')],
  flavors: {
    ...SMALL,
    gpu: sized({ 'resources:VGPU': '1' }),
    fast: sized({ 'trait:CUSTOM_FAST': 'required' }),
    pinned: sized({ 'hw:cpu_policy': 'dedicated' }, 3),
  },
  groups: {
    g: { policy: 'anti-affinity' },
    two: { policy: 'anti-affinity', max_server_per_host: 2 },
    near: { policy: 'affinity' },
  },
};
const on = (at, name, group?) => ({ name, flavor: 'small', host: at, group });
const [TIGHT, CELL] = [{ disk_gb: 40 }, { dedicated: 5, shared: 4, memory_mb: 8192 }];
const UNCHECKED = { quota, workarounds: { disable_group_policy_check_upcall: true } };
const APART = {
  hosts: ['h1', 'h2', 'h3'].map((name) => host(name)),
  servers: [on('h1', 'a', 'g'), on('h2', 'b', 'g')],
};
const CLOSE = { parallel: [{ disable: 'h1' }, { disable: 'h2' }] };
const DRAINS = [{ drain: 'h1' }, { drain: 'h2' }];

describe('the failures that no order avoids', () => {
  it.each([
    [3, 'may hold only 1 of the anti-affinity group g', { steps: [boot('a', { group: 'g', burst: 5 })] }],
    [2, 'Only 3 of 5', { servers: [on('h1', 'x', 'two')], steps: [boot('a', { group: 'two', burst: 5 })] }],
    [3, 'fails as a whole', { steps: [boot('a', { group: 'g', count: 3 })] }],
    [1, 'runs out of DISK_GB', { hosts: [host('h1', TIGHT)], steps: [boot('a', { burst: 3 })] }],
    [
      1,
      'runs out of MEMORY_MB',
      {
        release: 'mitaka',
        hosts: [host('h1', { memory_mb: 4608, ram_allocation_ratio: 1 })],
        steps: [boot('a', { burst: 3 })],
      },
    ],
    [2, 'quota.cores is 2', { config: { quota: { cores: 2 } }, steps: [boot('a', { burst: 4 })] }],
    [
      2,
      'server_group_members is 1',
      {
        config: { quota: { server_group_members: 1 } },
        steps: [boot('a', { group: 'two', burst: 3, parallelism: 1 })],
      },
    ],
    [
      1,
      'h2 is not in the zone az',
      {
        hosts: [host('h1', { ...TIGHT, availability_zone: 'az' }), host('h2')],
        steps: [boot('a', { availability_zone: 'az', burst: 3 })],
      },
    ],
    [1, 'lacks the trait CUSTOM_FAST', { steps: [boot('a', { flavor: 'fast' }), boot('b')] }],
    [
      2,
      'runs out of VGPU',
      { hosts: [host('h1', { resources: { VGPU: 1 } }), host('h2')], steps: [boot('a', { flavor: 'gpu', burst: 3 })] },
    ],
    [
      1,
      'NUMA cells',
      { hosts: [host('h1', { numa: [CELL, CELL] })], steps: [boot('a', { flavor: 'pinned', burst: 3 })] },
    ],
    [1, 'h2 is disabled', { steps: [{ disable: 'h2' }, boot('a', { group: 'g', burst: 2 }), { enable: 'h2' }] }],
    [
      1,
      'h2 fails every spawn',
      { hosts: [host('h1'), host('h2', { spawn: 'fail' })], steps: [boot('a', { group: 'g', burst: 2 })] },
    ],
    [
      1,
      'keeps to one host',
      {
        hosts: [host('h1', TIGHT), host('h2', TIGHT)],
        steps: [boot('a', { group: 'near', burst: 3, parallelism: 1 })],
      },
    ],
    [
      1,
      'already has 1',
      { servers: [on('h1', 'x', 'g')], steps: [boot('a', { group: 'g', burst: 2 }), { delete: 'x' }] },
    ],
    [1, 'a can never leave h1: h2 already has 1', { servers: APART.servers, steps: [{ drain: 'h1' }] }],
    [
      2,
      'a, b can never leave h1: h2 has no member',
      { servers: [on('h1', 'a', 'near'), on('h1', 'b', 'near')], steps: [{ drain: 'h1' }] },
    ],
    [1, 'h1 is up', { servers: [on('h1', 'a')], steps: [{ drain: 'h1', how: 'evacuate' }] }],
    [1, 'can ever leave their hosts', { ...APART, steps: [CLOSE, { parallel: DRAINS, parallelism: 1 }] }],
  ])('are %i where "%s"', async (least, reason, scenario) => {
    const [cell] = (await simulate({ ...CLOUD, ...scenario }, { runs: 2 })).cells;
    expect(cell.limits).toEqual({ least_failures: least, reasons: [expect.stringContaining(reason)] });
    expect(cell.unavoidable).toBe(2 * least);
  });

  it.each([
    ['only a race fails', { steps: [boot('a', { group: 'g', burst: 2 })] }],
    [
      'a delete can come first',
      { servers: [on('h1', 'x', 'g')], steps: [{ parallel: [boot('a', { group: 'g', burst: 2 }), { delete: 'x' }] }] },
    ],
    [
      'a host can be disabled last',
      { steps: [{ parallel: [{ disable: 'h2' }, boot('a', { group: 'g', burst: 2 })] }] },
    ],
    [
      'a choice of host decides',
      {
        hosts: [host('h1', { ...TIGHT, traits: ['CUSTOM_FAST'] }), host('h2', TIGHT)],
        steps: [boot('a', { burst: 2 }), boot('b', { flavor: 'fast', burst: 2 })],
      },
    ],
  ])('are none if %s', (_, scenario) => expect(limitsOf(modelOf({ ...CLOUD, ...scenario }))).toBeUndefined());

  it.each([
    ['a group with no late check', { config: UNCHECKED, steps: [boot('a', { group: 'g', burst: 3 })] }],
    [
      'the quota of members',
      { config: { quota: { server_group_members: 1 } }, steps: [boot('a', { group: 'two', burst: 3 })] },
    ],
    ['the late checks of moves', { ...APART, steps: [CLOSE, { parallel: DRAINS }] }],
  ])('leave out what a race can get past: %s', (_, scenario) =>
    expect(limitsOf(modelOf({ ...CLOUD, ...scenario }))).toEqual({
      least_failures: 0,
      reasons: [expect.stringContaining('within the rules')],
    }),
  );

  const CROWD = {
    ...CLOUD,
    hosts: [host('h', { count: 4 })],
    steps: [boot('web', { group: 'g', burst: 30, parallelism: 10 })],
  };

  it('are told apart in every output, and make no setting the best', async () => {
    const report = await simulate(CROWD, { runs: 10, vary: { 'scheduler.max_attempts': [3, 10] } });
    expect(report.cells.map(({ unavoidable }) => unavoidable)).toEqual([260, 260]);
    expect(report.comparison.beyond_noise).toBe(false);
    for (const output of [simulationLines(report).join('\n'), simulationPage(report).split('<body>')[1]]) {
      expect(output).toMatch(/Only 4 of 30 servers .* can ever fit/);
      expect(output).toMatch(/failures that no order avoids.*260 of 300/);
      expect(output).not.toMatch(/best/i);
    }
    expect(simulationCsv(report)).toMatch(/,unavoidable\n.*,260\n/);
  });
});
