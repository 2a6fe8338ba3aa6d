import { describe, expect, it } from 'vitest';
import { check, outcomes, replay } from '../../src/library/index.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';
import { readVectors } from '../vectors/read.ts';

const pair = (release, policy, more = {}) => ({
  release,
  hosts: [host('h1'), host('h2')],
  flavors: SMALL,
  groups: { g: { policy } },
  steps: [{ parallel: [boot('a', { group: 'g' }), boot('b', { group: 'g' })] }],
  ...more,
});

describe('two parallel boots', () => {
  it.each([
    ['patched', 'anti-affinity'],
    ['patched', 'affinity'],
    ['zed', 'anti-affinity'],
  ])('%s is proved to keep %s', async (release, policy) => {
    const report = await check(pair(release, policy), { exhaustive: true, out: null });
    expect(report).toMatchObject({ verdict: 'proved', exhaustive: { complete: true, stopped_by: null } });
    expect(report.properties).toContain(policy);
    expect(report.exhaustive.bounds).toContain(`${release}, 2 hosts, 2 servers`);
    expect(report.runs).toBeGreaterThan(1);
  });

  it('break anti-affinity without the late check, in a trace that replays', async () => {
    const config = { workarounds: { disable_group_policy_check_upcall: true } };
    const report = await check(pair('zed', 'anti-affinity', { config }), { exhaustive: true, out: sandbox().folder });
    expect(report).toMatchObject({ verdict: 'violated', violations: [{ property: 'anti-affinity' }] });
    expect((await replay(report.violations[0].trace)).status).toBe('reproduced');
  });

  it('are proved although one is named like a scheduler worker', async () => {
    const steps = [{ parallel: ['scheduler-1', 'b'].map((name) => boot(name, { group: 'g' })) }];
    const report = await check(pair('zed', 'anti-affinity', { steps }), { exhaustive: true, out: null });
    expect(report.verdict).toBe('proved');
  });

  const bootsIn = ({ steps }) => steps.flatMap((step) => step.parallel ?? step).filter((each) => 'boot' in each);
  it.each(readVectors('parallel').filter(({ scenario }) => bootsIn(scenario).length <= 2))(
    'can end in every way that real Nova did: $scenario.name',
    async ({ scenario, outcomes: slept, no_sleeps }) => {
      const report = await outcomes(scenario, { exhaustive: true });
      expect(report.complete).toBe(true);
      const reached = report.outcomes.map(({ outcome }) => outcome);
      for (const { outcome } of [...slept, ...no_sleeps.outcomes]) expect(reached).toContainEqual(outcome);
    },
  );
});

it.each([
  ['check', 'time', '100ms', { verdict: 'no-violation-found' }],
  ['outcomes', 'memory', '1', { complete: false }],
])('%s gives no verdict when it runs out of %s', (command, limit, value, expected) => {
  const { json, write } = sandbox();
  const hosts = Array.from({ length: 300 }, (_, index) => host(`h${index}`));
  const steps = [{ parallel: [...'abcdefgh'].map((name) => boot(name)) }];
  const file = write('large.json', { release: 'patched', hosts, flavors: SMALL, steps });
  expect(json(command, file, '--exhaustive', `--${limit}`, value)).toMatchObject({
    ...expected,
    exit: 3,
    exhaustive: { complete: false, stopped_by: limit },
  });
});
