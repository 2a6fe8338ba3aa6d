import { describe, expect, it } from 'vitest';
import { check, definePlugin, loadScenario, rank, replay, run, simulate } from '../../src/library/index.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const cloud = (more = {}) => ({
  name: 'own',
  hosts: [host('h1'), host('h2'), host('h3')],
  flavors: SMALL,
  steps: [boot('a')],
  ...more,
});
const hostOf = async (...args: Parameters<typeof run>) => (await run(...args)).outcome.servers.a.host;

const picky = definePlugin({
  config: { Picky: { hosts: ['h2'], most: 5, strict: true }, filter_scheduler: { max_io_ops_per_host: 0 } },
  filters: {
    Picky: ({ name }, _, { config }) =>
      !config.Picky.strict || (config.Picky.hosts.includes(name) && config.filter_scheduler.max_io_ops_per_host > 0),
  },
});
const plugins = [picky];

describe("a plugin's options", () => {
  it('have their defaults until a scenario sets them, as nova.conf would spell them too', async () => {
    expect(await hostOf(cloud(), { plugins })).toBe('h2');
    expect(await hostOf(cloud({ config: { picky: { hosts: 'h3, h9' } } }), { plugins })).toBe('h3');
    expect(await hostOf(cloud({ plugin_config: { picky: { strict: 'no' } } }), { plugins })).toBe('h1');
  });

  it('are kept in a scenario that is read again, in which `config` wins', () => {
    const loaded = loadScenario(cloud({ config: { Picky: { most: '7' } } }), { plugins });
    expect(loaded).toMatchObject({ config: {}, plugin_config: { picky: { most: 7 } } });
    expect(loadScenario({ ...loaded, config: { picky: { most: 8 } } }, { plugins }).plugin_config).toEqual({
      picky: { most: 8 },
    });
  });

  it.each([
    [{ config: { picky: { mos: 1 } } }, /config\.picky\.mos: unknown picky option "mos"\. Did you mean "most"/],
    [{ config: { picky: { most: 'many' } } }, /config\.picky\.most: most must be a number/],
    [{ config: { other: { most: 1 } } }, /unknown section "other"/],
    [{ plugin_config: { scheduler: { workers: 1 } } }, /is Nova's\. Write it under "config"/],
    [{ hosts: [host('h1', { metrics: { 'cpu.percnt': 1 } })] }, /Did you mean "cpu.percent"/],
  ])('refuse %j', (more, message) => expect(() => loadScenario(cloud(more), { plugins })).toThrow(message));

  it('are dropped with a warning once no plugin has them', () => {
    const warnings: string[] = [];
    const loaded = loadScenario(cloud({ plugin_config: { picky: { most: 1 } } }), {
      onWarning: (line) => warnings.push(line),
    });
    expect([loaded.plugin_config, warnings]).toEqual([
      undefined,
      [expect.stringContaining('has the option picky.most')],
    ]);
  });

  it('reach a shrunk trace, and can be varied', async () => {
    const { folder } = sandbox();
    const capped = definePlugin({
      config: { cap: { most: 9 } },
      properties: {
        capped: {
          when: 'at-rest',
          check: ({ servers }, { config }) => (Object.keys(servers).length > config.cap.most ? 'too many' : undefined),
        },
      },
    });
    const scenario = cloud({ config: { cap: { most: 1 } }, steps: [boot('a', { burst: 3 })] });
    const [violation] = (await check(scenario, { plugins: [capped], runs: 5, out: folder })).violations;
    expect((await replay(violation.trace, { plugins: [capped] })).status).toBe('reproduced');
    const { cells } = await simulate(cloud(), { plugins, runs: 2, vary: { 'picky.hosts': ['h1', 'h9'] } });
    expect(cells.map(({ failure_rate }) => failure_rate.value)).toEqual([0, 1]);
  });

  it('are imported from nova.conf with their filter, and nothing else is', () => {
    const { write, json } = sandbox();
    write('own.mjs', 'export default { config: { own: { most: 1, url: "" } }, filters: { OwnFilter: () => true } };');
    write(
      'nova.conf',
      '[filter_scheduler]\nenabled_filters = OwnFilter,ComputeFilter\n[Own]\nmost = 4\nurl = http://u:hunter2@x\nkey = hunter2\n',
    );
    const imported = json('import', 'nova.conf', '--plugin', 'own.mjs');
    expect(imported.scenario.plugin_config).toEqual({ own: { most: '4' } });
    expect(imported.scenario.config.filter_scheduler.enabled_filters).toEqual(['OwnFilter', 'ComputeFilter']);
    expect(JSON.stringify(imported)).not.toContain('hunter2');
  });
});

describe("a plugin's weigher", () => {
  const hosts = [0, 4, 8].map((vcpus_used, index) => ({ name: `h${index + 1}`, vcpus_used }));
  const weigh = ({ vcpus_used }) => vcpus_used;
  const weightsOf = (weighers, given = hosts, more = {}) =>
    rank({ hosts: given, config: { weight_classes: [] } }, { plugins: [{ weighers }], ...more }).weights;

  it.each([
    [{}, { h3: 1, h2: 0.5, h1: 0 }],
    [
      { minval: 2, maxval: 6 },
      { h3: 1, h2: 0.5, h1: 0 },
    ],
    [{ minval: -8 }, { h3: 1, h2: 0.75, h1: 0.5 }],
    [{ maxval: 4 }, { h2: 1, h3: 1, h1: 0 }],
    [
      { minval: 0, maxval: 16, multiplier: 2 },
      { h3: 1, h2: 0.5, h1: 0 },
    ],
  ])('is scaled by %j', (more, weights) => expect(weightsOf({ Load: { weigh, ...more } })).toEqual(weights));

  it('takes its multiplier from an aggregate, or else from an option', () => {
    const withKey = (key: string) =>
      hosts.with(1, {
        ...hosts[1],
        aggregates: ['8', '4'].map((value) => ({ name: value, metadata: { [key]: value } })),
      });
    const plugin_config = { filter_scheduler: { prefer_full_weight_multiplier: -1 } };
    expect(
      weightsOf({ PreferFullWeigher: { weigh } }, withKey('prefer_full_weight_multiplier'), { plugin_config }),
    ).toEqual({ h2: 2, h1: 0, h3: -1 });
    expect(weightsOf({ RAMWeigher: { weigh } }, withKey('ram_weight_multiplier')).h2).toBe(0.5);
    expect(
      weightsOf({ RAMWeigher: { weigh, multiplierOption: 'ram_weight_multiplier' } }, withKey('ram_weight_multiplier'))
        .h2,
    ).toBe(2);
  });

  it.each([
    ['zed', 'h2'],
    ['stein', 'h2'],
    ['pike', 'h3'],
  ])('has a multiplier for each aggregate where %s does', async (release, wanted) => {
    const weighers = { Last: { weigh: ({ name }) => Number(name[1]), minval: 0, multiplier: 10 } };
    const scenario = cloud({
      release,
      aggregates: { x: { hosts: ['h3'], metadata: { last_weight_multiplier: '0' } } },
    });
    expect(await hostOf(scenario, { plugins: [{ weighers }], onWarning() {} })).toBe(wanted);
  });

  it('is refused with its bounds the wrong way round', () => {
    expect(() => weightsOf({ Load: { weigh, minval: 2, maxval: 1 } })).toThrow('weighers.Load: minval is above maxval');
  });
});
