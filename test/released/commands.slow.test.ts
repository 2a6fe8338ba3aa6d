import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beforeAll, describe, expect, it } from 'vitest';
import { inFolder, keeps, keepsKeys, load, novarace, PACKAGE, released, timeless } from './release.ts';

const CURE = 'scheduler_fault_hides_driver_error=false';

// Each trial is a flag with its value, and then any other arguments that it needs in order to show.
const OVERRIDES = [
  ['--release grizzly'],
  ['--quirk exhausted_retries_stay_in_build=true'],
  ['--set DEFAULT.reserved_host_memory_mb=16000'],
  ['--plugin nowhere.mjs'],
  ['--json'],
];
const SHARING = [
  ['--seed 2'],
  ['--runs 7'],
  ['--shard 1/2'],
  ['--jobs 2', '--plugin threads.mjs'],
  ['--ignore-expect', '--shard 1/1 --json'],
];
const SEARCH = [['--strategy pct'], ['--exhaustive'], ['--time 1ms', '--runs 5000'], ['--memory 4000']];
const PAGES = [['--html page.html'], ['--csv table.csv']];

const TRIALS = {
  // This property holds unless a flag breaks it, which saves most trials the time to shrink.
  'check race.json --runs 10 --property no-stuck-build': [
    ...OVERRIDES,
    ...SHARING,
    ...SEARCH,
    ['--property fault-names-cause'],
    ['--corpus races', '--property fault-names-cause'],
    ['--junit junit.xml'],
    ['--out traces', '--property fault-names-cause'],
  ],
  'outcomes race.json --runs 40': [...OVERRIDES, ...SHARING, ...SEARCH],
  'simulate race.json --runs 4': [
    ...OVERRIDES,
    ...SHARING,
    ...PAGES,
    ['--vary scheduler.workers=1,2'],
    ['--rate 0.01'],
    ['--crash h1@1ms'],
  ],
  'run race.json': [...OVERRIDES, ['--ignore-expect'], ['--seed 2'], ['--trace run.json']],
  'replay trace.json': [...OVERRIDES, ['--ignore-expect']],
  'view trace.json': [
    ...['text', 'mermaid', 'perfetto'].map((format) => [`--format ${format}`]),
    ['--out page.html'],
    ['-o page.html'],
    ['--format html', '--format text'],
  ],
  'import nova.conf': [['--release mitaka'], ['--out cloud.yaml'], ['-o cloud.yaml'], ['--json']],
  'merge shard.json': [...PAGES, ['--json']],
  list: [['--json']],
};

const inputs = { 'nova.conf': '[scheduler]\nmax_attempts = 5\nmax_atempts = 5\n' };
const observe = (line) => inFolder(() => novarace(line), inputs);
const json = async (line) => JSON.parse((await novarace(`${line} --json`)).stdout);
const flagsIn = (help) =>
  [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)/gm)].flatMap(([, ...both]) => both).filter(Boolean);
const isHelp = (flag) => flag === '-h' || flag === '--help';

beforeAll(() =>
  inFolder(async () => {
    await novarace('run race.json --trace trace.json');
    inputs['trace.json'] = readFileSync('trace.json', 'utf8');
    inputs['shard.json'] = (await novarace('simulate race.json --runs 2 --shard 1/1 --json')).stdout;
  }),
);

it('has every command, and lists every flag', async () => {
  const { stdout } = await novarace('--help');
  keeps('commands', stdout.split('Commands:')[1].match(/(?<=^ {2})\w+/gm));
  keeps('flags of novarace', flagsIn(stdout));
  for (const command of released.commands.filter((name) => name !== 'help'))
    keeps(`flags of ${command}`, flagsIn((await novarace(`help ${command}`)).stdout));
  for (const flag of ['-V', '--version']) expect((await novarace(flag)).stdout).toMatch(/^\d+\.\d+\.\d+/);
});

describe.each(Object.entries(TRIALS))('%s', (line, trials) => {
  const [command] = line.split(' ');
  let plain: unknown;

  beforeAll(async () => {
    plain = await observe(line);
  });

  it('gives the same twice, so that a difference is the doing of a flag', async () => {
    expect(timeless(await observe(line))).toBe(timeless(plain));
  });

  it.each(trials.map(([flag, others = '']) => [flag, others]))('acts on %s', async (flag, others) => {
    const given = await observe(`${line} ${others} ${flag}`);
    const { exit, stdout, stderr } = given.result;
    // A refusal or a crash would be a difference too. Neither prints a result.
    expect(exit === 0 || stdout !== '', stderr).toBe(true);
    // A search without `--time` would go on for long, so it is enough that this one fell short.
    if (flag.startsWith('--time')) expect(given.result.stdout).not.toMatch(/5,?000 runs/);
    else expect(timeless(given)).not.toBe(timeless(others ? await observe(`${line} ${others}`) : plain));
  });

  it('has no released flag that goes untried', () => {
    const tried = [...trials.map(([flag]) => flag.split(' ')[0]), '--live'];
    expect(released[`flags of ${command}`].filter((flag) => !tried.includes(flag) && !isHelp(flag))).toEqual([]);
  });
});

it('runs on real timers with --live, so that the trace has no virtual clock', () =>
  inFolder(async () => {
    const isTimed = async (flag) => {
      await novarace(`run race.json --trace run.json ${flag}`);
      return JSON.parse(readFileSync('run.json', 'utf8')).events.some((event) => 'timeMs' in event);
    };
    expect([await isTimed(''), await isTimed('--live')]).toEqual([true, false]);
  }));

it('stops an exhaustive search with --memory', () =>
  inFolder(async () => {
    for (const command of ['check', 'outcomes']) {
      const { exhaustive } = await json(`${command} anti-affinity-3-on-3 --exhaustive --memory 1`);
      expect(exhaustive.stopped_by).toBe('memory');
    }
  }));

it('starts the REPL from the executable, and acts on each of its flags', () =>
  inFolder(() => {
    const flags = `--release mitaka --quirk ${CURE} --set scheduler.max_attempts=7 --plugin nowhere.mjs --ignore-expect`;
    const main = join(PACKAGE, load('./package.json').bin.novarace);
    spawnSync(process.execPath, [main, 'repl', 'race.json', ...flags.split(' ')], {
      input: 'run\nsave t.json\nquit\n',
    });
    expect(JSON.parse(readFileSync('t.json', 'utf8'))).toMatchObject({
      plugins: { filters: ['Nowhere'] },
      scenario: {
        release: 'mitaka',
        quirks: { scheduler_fault_hides_driver_error: false },
        config: { scheduler: { max_attempts: 7 } },
        expect: [],
      },
    });
    expect(released['flags of repl'].filter((flag) => !flags.includes(flag) && !isHelp(flag))).toEqual([]);
  }));

describe('--json', () => {
  const cloud = fileURLToPath(new URL('../fixtures/openstack/osc6', import.meta.url));
  const listings = ['hypervisor-list-long', 'flavor-list-long', 'aggregate-list-long', 'server-list-long'];
  const imported = Object.fromEntries(
    listings.map((name) => [`${name}.json`, readFileSync(join(cloud, `${name}.json`))]),
  );

  it.each([
    ['check', ['race.json --runs 5 --corpus races', 'race.json --runs 5 --corpus races', 'race.json --exhaustive']],
    ['outcomes', ['race.json --runs 20', 'race.json --exhaustive']],
    ['simulate', ['race.json --runs 4 --vary DEFAULT.reserved_host_memory_mb=0,16000 --rate 5 --crash h1@1m']],
    ['run', ['race.json']],
    ['replay', ['trace.json', `trace.json --quirk ${CURE}`]],
    ['import', [`nova.conf ${Object.keys(imported).join(' ')}`]],
    ['list', ['']],
  ])('of %s has every key', (command, lines) =>
    inFolder(
      async () => {
        const reports = [];
        for (const line of lines) reports.push(await json(`${command} ${line}`));
        keepsKeys(`${command} --json`, ...reports);
      },
      { ...inputs, ...imported },
    ),
  );

  it.each(['check', 'outcomes', 'simulate'])('of a shard of %s, and of its merge, has every key', (command) =>
    inFolder(async () => {
      const shard = await json(`${command} race.json --runs 10 --shard 1/1`);
      writeFileSync('shard.json', JSON.stringify(shard));
      keepsKeys(`${command} --shard`, { shard: shard.shard });
      keepsKeys(`merge of ${command}`, await json('merge shard.json'));
    }),
  );
});

it('has every scenario of the catalogue', async () => {
  keeps(
    'catalogue',
    (await json('list')).scenarios.map(({ name }) => name),
  );
});
