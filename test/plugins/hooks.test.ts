import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { check, explore, outcomes, replay, run } from '../../src/library/index.ts';
import { boot, host, sandbox } from '../support.ts';

const fixture = (name) => new URL(`../fixtures/hooks/${name}.ts`, import.meta.url).pathname;
const flavors = {
  small: { vcpus: 1, memory_mb: 2048, root_gb: 20 },
  large: { vcpus: 2, memory_mb: 4096, root_gb: 20 },
};
const cloud = (steps, more = {}) => ({ hosts: ['h1', 'h2', 'h3'].map((name) => host(name)), flavors, steps, ...more });
const QUIET = { out: null, jobs: 1 };

async function endsOf(scenario, plugins) {
  const report = await outcomes(scenario, { plugins, exhaustive: true });
  const ends = report.outcomes.map(({ outcome }) =>
    Object.values(outcome.servers)
      .map(({ host: on, fault }) => on ?? fault)
      .join(' '),
  );
  return [...new Set(ends)].sort();
}

async function toldOf(scenario, plugin, pattern) {
  const file = join(sandbox().folder, 'run.json');
  await run(scenario, { plugins: [plugin], trace: file });
  const trace = JSON.parse(readFileSync(file, 'utf8'));
  return trace.events.flatMap(({ says = [] }) => says.map(({ text }) => text)).filter((text) => pattern.test(text));
}

it('shows in the REPL what is stored now', async () => {
  const session = await explore(cloud([]), {
    plugins: [
      {
        admit: ({ name }, { server }, { set }) => {
          set(server, { on: name });
          return name === 'h2';
        },
        withdraw: (_host, { server }, { set }) => set(server, undefined),
      },
    ],
  });
  for (const server of ['a', 'b']) session.boot(server);
  session.run();
  expect(String(session.stored())).toMatch(/^a +\{"on":"h2"\}\nb +\{"on":"h2"\}$/m);
  session.delete('a');
  session.run();
  expect(String(session.stored())).not.toMatch(/^a /m);
});

describe('admit', () => {
  it('passes on to the next host, and to none at the end', async () => {
    expect(await endsOf(cloud([boot('a')]), [{ admit: ({ name }) => name === 'h3' }])).toEqual(['h3']);
    expect(await endsOf(cloud([boot('a')]), [{ admit: () => false }])).toEqual(['NoValidHost']);
  });

  it('keeps a host that it turns away out of the alternates', async () => {
    const scenario = cloud([{ break: 'h2' }, boot('a')]);
    expect(await endsOf(scenario, [{ admit: ({ name }) => name !== 'h1' }])).toEqual(['h3']);
  });

  it('is atomic across workers, so a reserved slot is proved to lose no racer', async () => {
    const options = { ...QUIET, exhaustive: true, properties: ['anti-affinity', 'no-needless-failure'] };
    expect((await check('anti-affinity-2-on-2', options)).verdict).toBe('violated');
    const report = await check('anti-affinity-2-on-2', { ...options, plugins: [fixture('reserved-slot')] });
    expect(report.verdict).toBe('proved');
  });

  it('is refused where the scheduler claims nothing', async () => {
    const scenario = cloud([boot('a')], { release: 'mitaka' });
    await expect(run(scenario, { plugins: [{ admit: () => true }] })).rejects.toThrow('Use pike or later.');
  });
});

describe('withdraw', () => {
  const counting = {
    admit(on, { flavor }, { get, set }) {
      set(on.name, (get(on.name) ?? 0) + flavor.vcpus);
      return true;
    },
    withdraw: (on, { flavor }, { get, set }) => set(on.name, get(on.name) - flavor.vcpus || undefined),
  };
  const withdrawals = async (steps, more) =>
    (await toldOf(cloud(steps, more), counting, /withdraws/)).map((text) => text.replace('the plugin withdraws ', ''));
  const ONLY_A = 'a from h1: it finds h1 = 1, and unsets h1';
  const resize = { resize: 'a', flavor: 'large' };

  it.each([
    ['a delete', [boot('a'), { delete: 'a' }], [ONLY_A]],
    ['a failed build, but not for its alternate', [{ break: 'h1' }, boot('a'), { delete: 'a' }], [ONLY_A]],
    ['a resize that waits', [boot('a'), resize], []],
    ['a confirm', [boot('a'), resize, { confirm: 'a' }], [ONLY_A]],
    ['a revert', [boot('a'), resize, { revert: 'a' }], ['a from h2: it finds h2 = 2, and unsets h2']],
    ['a live migration', [boot('a'), { live_migrate: 'a' }], [ONLY_A]],
    ['an evacuation', [boot('a'), { down: 'h1' }, { evacuate: 'a' }], [ONLY_A]],
    ['a shelve', [boot('a'), { shelve: 'a' }], [ONLY_A]],
  ])('follows %s', async (_, steps, expected) => {
    expect(await withdrawals(steps)).toEqual(expected);
  });

  it.each([
    ['confirm', 'a from h1: it finds h1 = 3, and sets h1 = 2'],
    ['revert', 'a from h1: it finds h1 = 3, and sets h1 = 1'],
  ])('takes the right size off at the %s of a resize within one host', async (verb, expected) => {
    const more = { hosts: [host('h1')], config: { DEFAULT: { allow_resize_to_same_host: true } } };
    expect(await withdrawals([boot('a'), resize, { [verb]: 'a' }], more)).toEqual([expected]);
  });

  it('leaves nothing counted in any order, though Placement refuses claims', async () => {
    const onlyEmpty = {
      ...counting,
      admit: (on, request, tools) =>
        request.server === 'last' ? !tools.get(on.name) : counting.admit(on, request, tools),
    };
    const hosts = [{ ...host('h1'), vcpus: 1, cpu_allocation_ratio: 1 }];
    const steps = [{ parallel: [boot('a'), boot('b')] }, { delete: 'a' }, { delete: 'b' }, boot('last')];
    expect(await endsOf(cloud(steps, { hosts }), [onlyEmpty])).toEqual(['  h1']);
  });
});

describe('alternates', () => {
  const failing = cloud([{ break: 'h1' }, boot('a')]);

  it('replaces the list', async () => {
    expect(await endsOf(failing, [{ alternates: (hosts) => hosts.reverse() }])).toEqual(['h3']);
    expect(await endsOf(failing, [{ alternates: () => [] }])).toEqual(['MaxRetriesExceeded']);
  });

  it('has each of its choices explored', async () => {
    expect(await endsOf(failing, [fixture('shuffled-alternates')])).toEqual(['h2', 'h3']);
  });

  it('replays the choice that a trace made', async () => {
    const notThird = { when: 'at-rest', check: ({ servers }) => (servers.a?.host === 'h3' ? 'a is on h3' : undefined) };
    const plugins = [fixture('shuffled-alternates'), { properties: { 'not-third': notThird } }];
    const { violations } = await check(failing, {
      out: sandbox().folder,
      jobs: 1,
      plugins,
      properties: ['not-third'],
      runs: 50,
    });
    expect((await replay(violations[0].trace, { plugins })).status).toBe('reproduced');
  });
});

describe('choose', () => {
  it('asks again if its options have changed meanwhile, so no two take the same ticket', async () => {
    const ticketed = {
      admit(on, { server }, { get, set, choose }) {
        const mine = get(server) ?? choose(get('free') ?? ['h1', 'h2']);
        if (get(server) === undefined)
          set(
            'free',
            (get('free') ?? ['h1', 'h2']).filter((each) => each !== mine),
          );
        set(server, mine);
        return on.name === mine;
      },
    };
    expect(await endsOf(cloud([{ parallel: [boot('a'), boot('b')] }]), [ticketed])).toEqual(['h1 h2', 'h2 h1']);
  });

  it('is not defeated by a catch', async () => {
    const catching = {
      admit(on, _, { choose }) {
        try {
          return on.name === choose([{ name: 'h2' }, { name: 'h3' }]).name;
        } catch {
          return true;
        }
      },
    };
    expect(await endsOf(cloud([boot('a')]), [catching])).toEqual(['NoValidHost', 'h2', 'h3']);
  });
});

describe('lateChecks', () => {
  const notSecond = { lateChecks: { NotSecond: ({ name }) => name !== 'h2' } };
  const resident = { servers: [{ name: 'a', flavor: 'small', host: 'h1' }] };

  it.each(['grizzly', 'mitaka', 'zed'])('reschedule a boot on %s', async (release) => {
    const notFirst = { lateChecks: { NotFirst: ({ name }) => name !== 'h1' } };
    expect(await endsOf(cloud([boot('a')], { release }), [notFirst])).toEqual(['h2']);
  });

  it.each([
    [[{ migrate: 'a' }], 'h3'],
    [[{ live_migrate: 'a' }], 'h3'],
    [[{ down: 'h1' }, { evacuate: 'a' }], 'h1'],
    [[{ shelve: 'a' }, { disable: 'h1' }, { unshelve: 'a' }], ''],
  ])('keep %j off a host', async (steps, end) => {
    expect(await endsOf(cloud(steps, { ...resident, release: 'patched' }), [notSecond])).toEqual([end]);
  });

  it("replace Nova's own with the one named group", async () => {
    const verdict = async (plugin) =>
      (await check('anti-affinity-2-on-2', { ...QUIET, exhaustive: true, plugins: [plugin] })).verdict;
    expect(await verdict({ lateChecks: { group: () => true } })).toBe('violated');
    expect(await verdict({ lateChecks: { other: () => true } })).toBe('proved');
    expect(await verdict(fixture('alone'))).toBe('proved');
  });

  it('see the cloud with their own claim in it', async () => {
    const seesItself = {
      lateChecks: {
        Self: (on, { server }, { servers, hosts }) =>
          servers[server].host === on.name && hosts[on.name].allocated.VCPU === 1,
      },
    };
    expect(await endsOf(cloud([boot('a')]), [seesItself])).toEqual(['h1']);
  });
});

it.each([
  [{ admit: () => 'yes' }, /hook "admit" returned 'yes', but it must return true or false/],
  [{ admit: async () => true }, /returned a promise/],
  [{ admit: () => Math.random() < 2 }, /is not deterministic: it calls Math.random/],
  [{ admit: (_, __, { set }) => set('k', new Set()) }, /gave set the value Set\(0\) {}, which is not plain JSON/],
  [{ admit: (_, __, { choose }) => choose([]) }, /must give choose a list of one or more options/],
  [{ alternates: () => ['h1'] }, /must return a list of the hosts that it was given/],
  [{ lateChecks: { Late: () => undefined } }, /late check "Late" returned undefined/],
])('stops at a hook that misbehaves (%#)', async (plugin, message) => {
  await expect(run(cloud([boot('a')]), { plugins: [plugin] })).rejects.toThrow(message);
});
