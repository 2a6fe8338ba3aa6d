import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { sandbox } from '../support.ts';

const NEEDLESS = 'no-needless-failure';
const fixture = (name) => fileURLToPath(new URL(`../fixtures/hooks/${name}.ts`, import.meta.url));
const hasError = ({ outcome }) => Object.values(outcome.servers).some(({ status }) => status === 'ERROR');

function compareWith(fix, scenario, ...flags) {
  const report = sandbox().json('compare', scenario, '--after-plugin', fixture(fix), ...flags);
  expect(report).toMatchObject({ exit: 0, opened: [], undecided: [] });
  return report;
}

describe('on group-burst-out-of-retries', () => {
  const tried = (fix) => compareWith(fix, 'group-burst-out-of-retries');

  it('shuffled alternates make the failure rarer, and let it end in new ways', () => {
    const { closed, kept, outcomes } = tried('shuffled-alternates');
    expect({ closed, kept }).toMatchObject({ closed: [], kept: [{ property: NEEDLESS }] });
    const { before, after } = kept[0].runs_violating;
    expect(after / before).toBeGreaterThan(0.3);
    expect(after / before).toBeLessThan(0.6);
    expect(outcomes.lost).toEqual([]);
    expect(new Set(outcomes.gained.map(hasError))).toEqual(new Set([true]));
  });

  it('a reserved slot closes it, as far as a sample can tell', () => {
    const { closed, kept, outcomes, after } = tried('reserved-slot');
    expect({ closed, kept }).toMatchObject({ closed: [{ property: NEEDLESS, proved: false }], kept: [] });
    expect(after.runs_with_error).toBe(0);
    expect(outcomes.gained).toEqual([]);
    expect(new Set(outcomes.lost.map(hasError))).toEqual(new Set([true]));
  });

  it("a late check like Nova's own changes nothing", () => {
    const { closed, kept, outcomes } = tried('alone');
    expect({ closed, kept }).toMatchObject({ closed: [], kept: [{ property: NEEDLESS }] });
    expect(kept[0].runs_violating.after / kept[0].runs_violating.before).toBeCloseTo(1, 0.7);
    expect(outcomes).toMatchObject({ gained: [], lost: [] });
  });
});

describe('on anti-affinity-2-on-2', () => {
  const flags = ['--exhaustive', '--runs', '1000', '--property', 'anti-affinity', '--property', NEEDLESS];

  it.each(['shuffled-alternates', 'alone'])('%s keeps the failure and every outcome', (fix) => {
    expect(compareWith(fix, 'anti-affinity-2-on-2', ...flags)).toMatchObject({
      closed: [],
      kept: [{ property: NEEDLESS }],
      outcomes: { gained: [], lost: [], undecided: [] },
    });
  });

  it('a reserved slot is proved to close it, and to end every outcome with an ERROR', () => {
    const { closed, kept, outcomes } = compareWith('reserved-slot', 'anti-affinity-2-on-2', ...flags);
    expect({ closed, kept }).toMatchObject({ closed: [{ property: NEEDLESS, proved: true }], kept: [] });
    expect(outcomes.lost.map((each) => hasError(each) && each.proved)).toEqual([true, true, true]);
  });
});
