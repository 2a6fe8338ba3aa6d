import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { compareExitCode } from '../../src/cli/compare-results.ts';
import { compare, loadScenario, outcomes, replay } from '../../src/library/functions.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';
import { change, changesIn, LATE_CHECK, RACE } from './support.ts';

describe('compare', () => {
  it('finds a violation closed by an option, expected or not, and opened on the way back', async () => {
    const fixed = await change(RACE, { set: LATE_CHECK });
    expect(changesIn(fixed)).toEqual(['closed anti-affinity']);
    expect(fixed.closed[0]).toMatchObject({
      side: 'before',
      expected: true,
      proved: true,
      runs_violating: { after: 0 },
    });
    expect(fixed.closed[0].explanation).toContain('Race:');
    expect(compareExitCode(fixed)).toBe(0);

    const broken = await change(RACE, {}, { before: { set: LATE_CHECK } });
    expect(changesIn(broken)).toEqual(['opened anti-affinity']);
    expect(compareExitCode(broken)).toBe(1);
    expect(broken.outcomes).toEqual({ gained: fixed.outcomes.lost, lost: fixed.outcomes.gained, undecided: [] });
  });

  it.each(['group', 'Own'])('takes no late check %s that refuses a server everywhere for a cure', async (name) => {
    const plugins = [{ lateChecks: { [name]: (_host, { server }) => server !== 'b' } }];
    const options = { properties: ['no-needless-failure'], runs: 200 };
    const cloud = { ...loadScenario('anti-affinity-2-on-2'), config: { scheduler: { max_attempts: 1 } } };
    const report = await change(cloud, { plugins }, options);
    expect(report.closed.filter(({ cause }) => !cause)).toEqual([]);
    expect([...report.kept, ...report.opened, ...report.undecided]).not.toEqual([]);
  });

  it('takes a quirk or a release for one side, over what both are given', async () => {
    const quirks = { late_check_counts_as_failed_build: true };
    const fix = { quirks: { late_check_counts_as_failed_build: false } };
    expect(changesIn(await change('late-check-blame', fix, { quirks }))).toEqual(['closed host-blame']);
    expect(changesIn(await change('stuck-build', { release: 'zed' }))).toEqual(['closed no-stuck-build']);
  });

  it('tells a story that the change decides, although a smaller one exists', async () => {
    const { folder } = sandbox();
    // The plugin acts on the second host, which the smallest case lacks.
    const cloud = { ...loadScenario('anti-affinity-2-on-2'), hosts: [host('h', { count: 2 })] };
    const rule = {
      properties: {
        starts: {
          when: 'at-rest',
          check: ({ servers }) =>
            servers.a?.status === 'ERROR' && servers.b?.status === 'ERROR' ? 'both fail' : undefined,
        },
      },
    };
    const lucky = {
      lateChecks: {
        group: (host, { group, server }) => !group.hosts.includes(host.name) || (host.name === 'h-2' && server === 'a'),
      },
    };
    const report = await change(
      cloud,
      { plugins: [lucky] },
      { plugins: [rule], properties: ['starts'], runs: 500, out: folder },
    );
    expect(changesIn(report)).toEqual(['closed starts']);
    expect((await replay(report.closed[0].trace, { plugins: [rule, lucky] })).status).toBe('fixed');
  });

  it('leaves out what the scenario says of a plugin on the side without it', async () => {
    const { folder, write } = sandbox();
    const python = fileURLToPath(new URL('../plugins/fake-python.mjs', import.meta.url));
    const config = { own: { host: 'h2' }, filter_scheduler: { enabled_filters: ['ComputeFilter', 'Named'] } };
    const cloud = { config, hosts: [host('h1'), host('h2', { memory_mb: 4096 })], flavors: SMALL, steps: [boot('a')] };
    const warnings = [];
    const plugins = [join(folder, write('own.py', 'Named'))];
    const { outcomes } = await change(cloud, { plugins }, { python, onWarning: (each) => warnings.push(each) });
    expect([outcomes.lost, outcomes.gained].map(([{ outcome }]) => outcome.servers.a.host)).toEqual(['h1', 'h2']);
    expect(warnings).toEqual(['Left out before the change, where no plugin has them: Named, own.host.']);
    await expect(change(cloud, {})).rejects.toThrow('unknown section "own"');
  });

  it('checks both sides for an advisory that only one expects', async () => {
    const before = loadScenario('quota-recheck-leak');
    const report = await compare(before, { ...before, expect: [] }, { runs: 50, out: null });
    expect(changesIn(report)).toEqual(['kept no-leaked-allocation']);
    expect(report.kept[0].runs_violating.after).toBe(report.kept[0].runs_violating.before);
  });

  it('lists exactly the outcomes in which two proofs differ', async () => {
    const after = { ...loadScenario(RACE), config: {} };
    const all = async (each) =>
      (await outcomes(each, { exhaustive: true })).outcomes.map(({ outcome }) => JSON.stringify(outcome));
    const [then, now] = [await all(RACE), await all(after)];
    const report = await compare(RACE, after, { exhaustive: true, runs: 2, out: null });
    const texts = (list) => list.map(({ outcome }) => JSON.stringify(outcome)).sort();
    expect(texts(report.outcomes.gained)).toEqual(now.filter((each) => !then.includes(each)).sort());
    expect(texts(report.outcomes.lost)).toEqual(then.filter((each) => !now.includes(each)).sort());
    expect(report.outcomes.lost).toMatchObject([{ proved: true }]);
  });

  it('takes hosts that are listed in another order for the same outcome', async () => {
    const hosts = [host('h1'), host('h2', { memory_mb: 8192 })];
    const cloud = { hosts, flavors: SMALL, steps: [boot('a')] };
    const report = await compare(cloud, { ...cloud, hosts: hosts.toReversed() }, { runs: 5 });
    expect(report.outcomes).toEqual({ gained: [], lost: [], undecided: [] });
  });
});

describe('bad input', () => {
  it.each([
    [{ after: { quirk: {} } }, 'compare(): after: Unrecognized key: "quirk".'],
    [{ nova: 'zed' }, 'unknown option "nova"'],
    [{ properties: ['anti-afinity'] }, 'Did you mean "anti-affinity"?'],
    [{ before: { set: { 'scheduler.max_attempts': 'many' } } }, '--before-set scheduler.max_attempts=many:'],
  ])('is refused: %j', (options, message) => expect(compare(RACE, RACE, options)).rejects.toThrow(message));

  it('names the side of a scenario that is an object', () =>
    expect(compare(RACE, { hosts: 3 })).rejects.toThrow(/^after\b.*hosts/));
});
