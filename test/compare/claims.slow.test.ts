import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { compareExitCode } from '../../src/cli/compare-results.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { compareScenarios } from '../../src/compare/compare.ts';
import { compare, loadScenario, outcomes } from '../../src/library/functions.ts';
import { boot, host, SMALL, sandbox, withResident } from '../support.ts';
import { change, changesIn, RACE, SLOT, textOf } from './support.ts';

describe('the luck of a sample', () => {
  // The hook adds steps, so that the same seed makes other runs, and changes nothing else.
  const idle = { plugins: [{ admit: () => true }] };

  const RETRIES = 'group-burst-out-of-retries';

  /** One with which the single run fails on this side alone. */
  async function seedFailing(side) {
    const fails = async (seed, options) =>
      JSON.stringify(await outcomes(RETRIES, { ...options, runs: 1, seed })).includes('ERROR');
    for (let seed = 1; ; seed++)
      if ((await fails(seed, {})) === (side === 'before') && (await fails(seed, idle)) === (side === 'after'))
        return seed;
  }

  it.each(['before', 'after'])(
    'shows as no change of a violation or an outcome that only the side %s met',
    async (side) => {
      const report = await change(RETRIES, idle, { runs: 1, seed: await seedFailing(side) });
      expect(report.kept[0].runs_violating).toEqual({ before: 0, after: 0, [side]: 1 });
      expect(changesIn(report)).toEqual(['kept no-needless-failure']);
      expect(report.outcomes).toEqual({ gained: [], lost: [], undecided: [] });
      expect(textOf(report)).toContain('A closer search found it');
    },
  );

  it('leaves a rare outcome undecided that steering misses too', async () => {
    const { outcomes } = await change(
      RETRIES,
      { set: { 'scheduler.workers': 3, scheduler_cache: 'cold' } },
      { runs: 20, properties: ['anti-affinity'] },
    );
    expect(outcomes).toMatchObject({ gained: [], lost: [] });
    expect(outcomes.undecided).not.toEqual([]);
  });

  it('leaves a goal alone that only steering meets', async () => {
    const check = ({ servers }) => (Object.values(servers).some(({ status }) => status === 'ERROR') ? undefined : 'no');
    const plugins = [{ properties: { fails: { when: 'sometimes', check } } }];
    const options = { plugins, properties: ['fails'], runs: 1, seed: await seedFailing('before') };
    const report = await change(RETRIES, idle, options);
    expect([report.before, report.after].filter((side) => side.runs_with_error > 0)).toHaveLength(1);
    expect(changesIn(report)).toEqual([]);
    const cured = await change(RETRIES, { set: { 'scheduler.max_attempts': 10, burst: 2 } }, { ...options, runs: 20 });
    expect(cured.opened).toMatchObject([{ property: 'fails', trace: null, proved: false }]);
  });
});

describe('causes', () => {
  const [RECOUNT, POLICY] = ['quota_failure_keeps_allocation', 'policy_failure_keeps_allocation'];
  // Either the quota recheck leaks a or b, or the late check leaks the forced boot.
  const leaky = {
    release: 'patched',
    config: { quota: { instances: 2 } },
    hosts: [host('h1')],
    flavors: SMALL,
    groups: { g: { policy: 'anti-affinity' } },
    servers: [{ name: 'x', flavor: 'small', host: 'h1', group: 'g' }],
    steps: [{ parallel: [boot('a'), boot('b', { group: 'g', availability_zone: 'nova:h1' })] }],
    expect: ['no-leaked-allocation'],
  };
  const withQuirks = (...names) => ({ quirks: Object.fromEntries(names.map((name) => [name, true])) });
  const leak = (kind, quirk) => `${kind} no-leaked-allocation${quirk ? `: cured by ${quirk}=false` : ''}`;

  it.each([
    [[RECOUNT], [POLICY], [leak('opened', POLICY), leak('closed', RECOUNT)]],
    [[RECOUNT, POLICY], [POLICY], [leak('closed', RECOUNT), leak('kept')]],
    [[POLICY], [RECOUNT, POLICY], [leak('opened', RECOUNT), leak('kept')]],
    [[RECOUNT, POLICY], [RECOUNT, POLICY], [leak('kept')]],
  ])('are told apart from %j to %j', async (before, after, changes) => {
    const report = await change(leaky, withQuirks(...after), { before: withQuirks(...before), runs: 5 });
    expect(changesIn(report)).toEqual(changes);
    for (const { cause, explanation } of [...report.opened, ...report.closed])
      expect(explanation).toContain(`--quirk ${cause.replace('cured by ', '')}`);
  });

  it('are told apart where every run has both, and the old one comes first', async () => {
    const before = loadScenario('negative-usage');
    const after = {
      ...before,
      hosts: [...before.hosts, host('h3', { memory_mb: 4096, disk_gb: 30 })],
      flavors: { ...SMALL, swapping: { vcpus: 1, memory_mb: 1024, root_gb: 10, swap: 512 } },
      servers: [...before.servers, ...['b', 'c'].map((name) => ({ name, flavor: 'swapping', host: 'h3' }))],
      steps: [...before.steps, { shelve: 'b' }],
    };
    const report = await compare(before, after, { runs: 3, out: null, properties: ['usage-tracked'] });
    expect(changesIn(report)).toEqual([
      'opened usage-tracked: cured by swap_rounds_up_on_removal=false',
      'kept usage-tracked',
    ]);
    expect(report.opened[0].message).toContain('h3');
  });

  it('do not count a race as closed that a plain fault now hides', async () => {
    const report = await change(RACE, {
      plugins: [{ filters: { ServerGroupAntiAffinityFilter: (host) => host.name === 'h-1' } }],
    });
    expect(changesIn(report)).toEqual(['opened anti-affinity: the requests need no race for it', 'kept anti-affinity']);
  });
});

describe('what is no cure', () => {
  async function expectUndecided(comparing, property, reason) {
    const report = await comparing;
    expect(report.closed).toEqual([]);
    expect(report.undecided).toContainEqual(
      expect.objectContaining({ property, reason: expect.stringContaining(reason) }),
    );
    expect(compareExitCode(report)).toBe(3);
  }

  it.each([
    [{ filters: { Nowhere: () => false } }, 'no boot reached a host in any run after the change. node-1'],
    [{ lateChecks: { Never: () => false } }, 'no boot succeeded in any run after the change'],
  ])('is a plugin under which every boot fails', (plugin, reason) =>
    expectUndecided(change(RACE, { plugins: [plugin] }, { exhaustive: true }), 'anti-affinity', reason),
  );

  it('gives no verdict if every move now fails, even with no violation before', async () => {
    const report = await change(withResident([{ down: 'h1' }, { evacuate: 'a' }]), {
      plugins: [{ lateChecks: { Never: () => false } }],
    });
    expect(report.no_verdict).toContain('no move');
  });

  it('is a scenario that has lost its group', () => {
    const after = { ...loadScenario(RACE), groups: {}, steps: [boot('node', { burst: 2 })] };
    return expectUndecided(compare(RACE, after, { runs: 20, out: null }), 'anti-affinity', 'nothing to act on');
  });

  it('is a failure taken out of the scenario, though one that a plugin prevents is', async () => {
    const scenario = loadScenario('late-check-blame');
    const admit = (host, { group }, { get, set }) => !group || (!get(host.name) && (set(host.name, true) ?? true));
    expect(changesIn(await change(scenario, { plugins: [{ admit }] }))).toEqual(['closed host-blame']);
    const report = compare(scenario, { ...scenario, steps: [boot('a')] }, { runs: 50, out: null });
    await expectUndecided(report, 'host-blame', 'no build failed');
  });

  it.each(['before', 'after'])('is a property that only the side %s defines', (side) => {
    const rule = { properties: { empty: { when: 'at-rest', check: ({ servers }) => servers.a && 'a is there' } } };
    const report = change('anti-affinity-2-on-2', {}, { [side]: { plugins: [rule] } });
    return expectUndecided(report, 'empty', 'no plugin defines such a property');
  });

  it('is a search that ran out of memory, time or patience', async () => {
    const scenario = loadScenario('group-burst-out-of-retries');
    const loaded = { before: openScenario(scenario), after: openScenario(scenario, { plugins: [SLOT] }) };
    await expectUndecided(
      compareScenarios(loaded, { exhaustive: true, memoryMb: 1, runs: 20 }),
      'no-needless-failure',
      'ran out of memory',
    );
    const timed = await compareScenarios(loaded, { runs: 1e7, timeMs: 1000 });
    expect(timed).toMatchObject({
      closed: [],
      outcomes: { gained: [], lost: [] },
      no_verdict: expect.stringContaining('ran out of time'),
    });
    const stopped = await compareScenarios(loaded, { signal: AbortSignal.abort() });
    expect(stopped).toMatchObject({
      closed: [],
      interrupted: true,
      no_verdict: expect.stringContaining('interrupted'),
    });
  });
});

describe('the command', () => {
  it('compares two files with their own plugins, and saves a trace that replays', () => {
    const { folder, write, json } = sandbox();
    write('lax.mjs', 'export default { lateChecks: { group: () => true } };');
    const scenario = loadScenario('anti-affinity-2-on-2');
    const files = [write('old.json', scenario), write('new.json', { ...scenario, plugins: ['lax.mjs'] })];
    const { exit, opened, closed, kept, outcomes } = json('compare', ...files, '--runs', '50', '--jobs', '2');
    expect({ exit, closed, kept }).toEqual({ exit: 1, closed: [], kept: [] });
    expect(opened).toMatchObject([{ property: 'anti-affinity', side: 'after' }]);
    expect(outcomes.gained).toHaveLength(1);
    expect(existsSync(join(folder, opened[0].trace))).toBe(true);
    expect(json('replay', opened[0].trace, '--plugin', 'lax.mjs').status).toBe('reproduced');
  });

  it('wants something to compare', () => {
    const { status, stderr } = sandbox().novarace('compare', RACE);
    expect([status, stderr]).toEqual([2, expect.stringContaining('There is nothing to compare.')]);
  });
});
