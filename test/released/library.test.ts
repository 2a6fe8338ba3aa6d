import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { boot, host, SMALL } from '../support.ts';
import { EVERY_KEY, inFolder, keeps, keepsKeys, load, PACKAGE, RACE, released, timeless } from './release.ts';

const library = load('novarace');
const { check, explore, loadScenario, outcomes, rank, replay, run, simulate, startCloud } = library;
const CURED = { scheduler_fault_hides_driver_error: false };
const HEALTHY = { name: 'healthy', hosts: [host('h1')], flavors: SMALL, steps: [boot('a')] };
const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));

it('has every entry point and export', () => {
  keeps('entry points', Object.keys(load('./package.json').exports));
  for (const entry of ['novarace', 'novarace/fast-check'])
    keeps(
      `exports of ${entry}`,
      Object.entries(load(entry)).map(([name, value]) => `${name}: ${typeof value}`),
    );
});

it('compiles a program that was written against the released types', () =>
  inFolder(
    () => {
      mkdirSync('node_modules');
      symlinkSync(PACKAGE, 'node_modules/novarace');
      for (const name of ['@types', 'fast-check', 'vitest'])
        symlinkSync(join(PACKAGE, 'node_modules', name), join('node_modules', name));
      const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node program.mts';
      const tsc = spawnSync(join(PACKAGE, 'node_modules/.bin/tsc'), flags.split(' '), { encoding: 'utf8' });
      expect([tsc.stdout, tsc.status]).toEqual(['', 0]);
    },
    { 'program.mts': readFileSync(new URL('program.ts', import.meta.url)) },
  ));

it('has both matchers, and each can fail', async () => {
  load('novarace/vitest');
  const options = { runs: 5, out: null };
  await expect(RACE).toViolate('fault-names-cause', options);
  await expect(RACE).not.toViolate('fault-names-cause', { ...options, quirks: CURED });
  await expect(RACE).toHoldInvariants(options);
  await expect({ ...RACE, expect: [] }).not.toHoldInvariants({ ...options, properties: ['fault-names-cause'] });
});

describe('options', () => {
  // Each trial is an option with its value, and then any other options that it needs in order to show.
  const common = [
    [{ plugins: ['nowhere.mjs'] }],
    [{ release: 'grizzly' }],
    [{ quirks: { exhausted_retries_stay_in_build: true } }],
  ];
  const sharing = [[{ seed: 2 }], [{ runs: 7 }], [{ jobs: 2 }, { plugins: ['threads.mjs'] }]];
  const search = [...common, ...sharing, [{ strategy: 'pct' }], [{ exhaustive: true }]];
  const saving = [{ corpus: 'races' }, { out: 'traces' }, { out: null }].map((option) => [
    option,
    { properties: ['fault-names-cause'] },
  ]);
  const recorded = () => {
    const explorer = explore(RACE);
    explorer.run();
    return explorer.trace();
  };
  async function cloudOf(options, scenario = RACE) {
    const cloud = startCloud(scenario, options);
    await cloud.settled();
    await cloud.stop();
    return cloud.trace();
  }
  /** The paths of plugins differ from folder to folder. */
  const briefly = (scenario) => ({ ...scenario, plugins: scenario.plugins.length });
  const CALLS = {
    loadScenario: [(options, scenario = RACE) => briefly(loadScenario(scenario, options)), common],
    explore: [(options, scenario = RACE) => explore(scenario, options).trace(), common],
    replay: [(options) => replay(recorded(), options), common],
    run: [(options, scenario = RACE) => run(scenario, options), [...common, [{ seed: 2 }], [{ trace: 'run.json' }]]],
    outcomes: [(options, scenario = RACE) => outcomes(scenario, { runs: 40, ...options }), search],
    check: [
      (options, scenario = RACE) => check(scenario, { runs: 10, properties: ['no-stuck-build'], ...options }),
      [...search, [{ properties: ['capacity'] }], ...saving],
    ],
    simulate: [
      (options, scenario = RACE) => simulate(scenario, { runs: 4, ...options }),
      [...common, ...sharing, [{ vary: { 'scheduler.workers': [1, 2] } }], [{ rate: 0.01 }], [{ crashes: ['h1@1ms'] }]],
    ],
    startCloud: [
      async (options, scenario = { ...RACE, steps: [] }) => {
        const trace = await cloudOf(options, scenario);
        return [trace.scenario, trace.plugins?.filters];
      },
      common,
    ],
  };
  /** Those that have a test of their own below. */
  const APART = ['onWarning', 'time', 'live', 'driver', 'driverTimeoutMs', 'inspect'];

  describe.each(Object.entries(CALLS))('of %s', (name, [call, trials]) => {
    const observe = async (options) => timeless(await inFolder(() => call(options)));
    let plain: unknown;

    beforeAll(async () => {
      plain = await observe({});
    });

    it('gives the same twice, so that a difference is the doing of an option', async () => {
      expect(await observe({})).toBe(plain);
    });

    it.each(trials.map(([option, others]) => [option, others]))('acts on %j', async (option, others) => {
      expect(await observe({ ...others, ...option })).not.toBe(others ? await observe(others) : plain);
    });

    it('hands a warning to onWarning', () =>
      inFolder(async () => {
        const warnings = [];
        await call({ release: 'newton', onWarning: (warning) => warnings.push(warning) }, HEALTHY);
        expect(warnings).not.toEqual([]);
      }));

    it('has no released option that goes untried', () => {
      const tried = [...trials.flatMap(([option]) => Object.keys(option)), ...APART, 'seed'];
      expect(released[`options of ${name}`].filter((option) => !tried.includes(option))).toEqual([]);
    });
  });

  it.each([check, outcomes])('stops a search with time', async (searching) => {
    expect((await searching(HEALTHY, { time: '1ms', runs: 1e6 })).runs).toBeLessThan(1e6);
  });

  it('runs on real timers with live, so that the trace has no virtual clock', () =>
    inFolder(async () => {
      await run(HEALTHY, { live: true, trace: 'run.json' });
      expect(readJson('run.json').events.filter((event) => 'timeMs' in event)).toEqual([]);
    }));

  it('hands a driver its tasks, gives up on it after driverTimeoutMs, and reports to inspect', async () => {
    const [tasks, inspected] = [{}, []];
    const driver = {
      spawn: (spawn) => new Promise(() => Object.assign(tasks, { spawn })),
      destroy: async (destroy) => Object.assign(tasks, { destroy }),
    };
    const inspect = ({ type }) => inspected.push(type);
    const { outcome } = await cloudOf({ driver, driverTimeoutMs: 20, seed: 2, inspect }, HEALTHY);
    expect([outcome.servers.a.status, tasks.spawn.signal.aborted]).toEqual(['ERROR', true]);
    expect(inspected).toContain('@xstate.snapshot');
    keepsKeys("a driver's tasks", tasks);
  });

  it('bounds arbitraryScenario', () => {
    const bounds = { release: 'mitaka', quirks: CURED, maxHosts: 1, maxServers: 1, operations: [], faults: [] };
    for (const scenario of fc.sample(load('novarace/fast-check').arbitraryScenario(bounds), { seed: 1, numRuns: 30 })) {
      expect(scenario).toMatchObject({ release: 'mitaka', quirks: CURED, hosts: [{}], steps: [{}] });
      expect(Object.values(scenario.faults ?? {}).filter(Boolean)).toEqual([]);
    }
  });
});

describe('results', () => {
  it('have every key', () =>
    inFolder(async () => {
      await check(RACE, { runs: 5, corpus: 'races' });
      const checked = await check(RACE, { runs: 5, corpus: 'races' });
      const { trace } = checked.violations[0];
      const vary = { 'DEFAULT.reserved_host_memory_mb': [0, 16000] };
      keepsKeys('check()', checked, await check(RACE, { exhaustive: true }));
      keepsKeys('outcomes()', await outcomes(RACE, { exhaustive: true }));
      keepsKeys('run()', await run(RACE));
      keepsKeys('replay()', await replay(trace), await replay(trace, { quirks: CURED }));
      keepsKeys('simulate()', await simulate(RACE, { runs: 4, vary, rate: 5, crashes: ['h1@1m'] }));
      keepsKeys('loadScenario()', loadScenario(EVERY_KEY));
      keepsKeys('rank()', rank({ hosts: [{ name: 'h1' }, { name: 'h2', disabled: true }] }));
    }));

  it('include traces with every key', () =>
    inFolder(async () => {
      await run(EVERY_KEY, { trace: 'run.json' });
      const { violations } = await check('late-check-blame', { runs: 100 });
      // The keys hold servers' names, and a search may let either racer lose. In this run both end ACTIVE.
      await run({ ...HEALTHY, steps: [boot('a'), boot('b')] }, { trace: 'active.json' });
      const explorer = explore(RACE, { plugins: ['nowhere.mjs'] });
      explorer.run();
      explorer.save('explored.json');
      keepsKeys('a trace', ...['run.json', 'active.json', violations[0].trace, 'explored.json'].map(readJson));
    }));
});

it('hands plugins every key', async () => {
  const handed = { filter: [], weigher: [], property: [] };
  const note =
    (kind, answer, names) =>
    (...values) => {
      handed[kind].push(structuredClone(Object.fromEntries(names.map((name, index) => [name, values[index]]))));
      return answer;
    };
  const plugin = library.definePlugin({
    filters: { Noting: note('filter', true, ['host', 'request', 'topology']) },
    weighers: { Noted: { weigh: note('weigher', 0, ['host', 'request', 'topology']), multiplier: 2 } },
    properties: { noting: { when: 'at-rest', check: note('property', undefined, ['cloud', 'topology']) } },
  });
  await run(EVERY_KEY, { plugins: [plugin] });
  await run(
    { ...RACE, hosts: [host('h1', { spawn: 'fail' }), host('h2', { spawn: 'fail' })], release: 'mitaka' },
    { plugins: [plugin] },
  );
  for (const [kind, calls] of Object.entries(handed)) keepsKeys(`what a ${kind} is handed`, ...calls);
});

it('has a Cloud with every method', async () => {
  const cloud = startCloud(HEALTHY);
  const booted = { ...(await cloud.boot('b', { flavor: 'small' })), ...(await cloud.boot(boot('c'))) };
  await cloud.delete('b');
  const outcome = await cloud.settled();
  await cloud.stop();
  expect(outcome.servers).toMatchObject({ b: { status: 'DELETED' }, c: { status: 'ACTIVE' } });
  expect(cloud.trace().outcome).toEqual(outcome);
  keepsKeys("a Cloud's results", { booted, outcome });
});

describe('an Explorer', () => {
  const SESSION = [
    ['pending'],
    ['step', 1],
    ['hold', 'b'],
    ['until', 'a BUILD'],
    ['release', 'b'],
    ['back', 2],
    ['forward', 1],
    ['goto', 1],
    ['fork', 'other'],
    ['find', 'fault-names-cause'],
    ['servers'],
    ['hosts'],
    ['show', 'h1'],
    ['log'],
    ['why', 'a'],
    ['diff', 'main'],
    ['save', 'saved.json'],
    ['view', 'page.html'],
    ['exportTest', 'saved.test.ts'],
    ['shrink'],
    ['load', 'healthy.json'],
    ['run'],
    ['outcomes'],
    ['break', 'h1'],
    ['repair', 'h1'],
    ['audit', 'h1'],
    ['restart', 'scheduler'],
    ['delete', 'a'],
    ['run'],
    ['boot', 'c'],
    ['until', 'c BUILD'],
    ['step'],
    ['drop', 1],
    ['switch', 'main'],
  ];
  const commandFor = (method) => method.replace('exportTest', 'export-test');
  const follow = (send) =>
    inFolder(
      () => {
        const explorer = explore(RACE);
        const states = SESSION.map(([method, ...args]) => {
          const reply = send(explorer, method, args);
          const { position, branch, outcome, violations } = explorer;
          return { reply, text: String(reply), position, branch, outcome, violations };
        });
        expect(['saved.json', 'page.html', 'saved.test.ts'].filter((file) => !existsSync(file))).toEqual([]);
        return states;
      },
      { 'healthy.json': JSON.stringify(HEALTHY) },
    );

  it('does the same for each method as for its command', async () => {
    const called = await follow((explorer, method, args) => explorer[method](...args));
    const typed = await follow((explorer, method, args) => explorer.command([commandFor(method), ...args].join(' ')));
    expect(called).toEqual(typed);
    expect(called.result.filter(({ text }) => text === '')).toEqual([]);
    keepsKeys('an Explorer', ...called.result);
  });

  it('has no released command that goes untried', () => {
    const explorer = explore(RACE);
    keeps('commands of the REPL', String(explorer.command('help')).match(/(?<=^ {2})[a-z-]+/gm));
    expect(String(explorer.command('quit'))).toBe('');
    const tried = [...SESSION.map(([method]) => commandFor(method)), 'help', 'quit'];
    expect(released['commands of the REPL'].filter((command) => !tried.includes(command))).toEqual([]);
  });
});
