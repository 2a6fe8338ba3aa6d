import '../../src/library/vitest.ts';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { arbitraryScenario } from '../../src/library/fast-check.ts';
import { check } from '../../src/library/index.ts';
import { boot, host, racing, SMALL, sandbox } from '../support.ts';

const SAFE = { ...racing('anti-affinity-2-on-2'), release: 'patched' };
const RACY = { ...racing('anti-affinity-no-upcall'), release: 'patched' };
const QUICK = { runs: 50, out: null };

describe('toHoldInvariants', () => {
  it('passes a safe scenario, and under .not says that this is no proof', async () => {
    await expect(SAFE).toHoldInvariants(QUICK);
    await expect(expect(SAFE).not.toHoldInvariants()).rejects.toThrow(/no proof\.\nSearched 1,?000 runs with seed 1/);
  });

  it('fails with the shrunk explanation', async () => {
    const [{ explanation }] = (await check(RACY, QUICK)).violations;
    await expect(expect(RACY).toHoldInvariants(QUICK)).rejects.toThrow(explanation);
    await expect(RACY).not.toHoldInvariants(QUICK);
  });

  it('allows only what expect lists', async () => {
    await expect({ ...RACY, expect: ['anti-affinity'] }).toHoldInvariants(QUICK);
    await expect({ ...RACY, expect: ['capacity'] }).not.toHoldInvariants(QUICK);
  });

  it('saves the trace and the race, and runs the race first next time', async () => {
    const { folder } = sandbox();
    const options = { runs: 50, out: join(folder, 'out'), corpus: join(folder, 'races') };
    await expect(expect(RACY).toHoldInvariants(options)).rejects.toThrow(options.out);
    expect(readdirSync(options.corpus)).toHaveLength(1);
    expect(existsSync(options.out)).toBe(true);
    await expect(expect(RACY).toHoldInvariants({ ...options, runs: 1 })).rejects.toThrow(/Saved race .*: reproduced/);
  });
});

describe("a failure's first line", () => {
  const firstLine = (scenario, options) =>
    expect(scenario)
      .toHoldInvariants({ runs: 20, out: null, ...options })
      .then(
        () => undefined,
        ({ message }) => message.split('\n')[0],
      );
  const dirty = { hosts: [host('h1', { spawn: 'fail_dirty' })], flavors: SMALL, steps: [boot('a')] };

  it("says that a generated scenario's bug is Nova's, and its advice leaves the bug out", async () => {
    let failures = 0;
    for (const scenario of fc.sample(arbitraryScenario(), { seed: 2, numRuns: 4 })) {
      const line = await firstLine(scenario);
      if (!line || line.includes('has no verdict')) continue;
      failures++;
      expect(line).toMatch(/^This bug is Nova's own: .* To leave it out, give the matcher \{ release: 'patched' \}/);
      expect((await firstLine(scenario, { release: 'patched' })) ?? 'passes').toMatch(/^passes$|has no verdict/);
    }
    expect(failures).toBeGreaterThan(0);
  });

  it('names the one quirk that does it', async () => {
    const [, quirk, value] = /\{ quirks: \{ (\w+): '(\w+)' \} \}/.exec(await firstLine(dirty));
    expect(await firstLine(dirty, { quirks: { [quirk]: value } })).toBeUndefined();
  });

  it("does not blame Nova for the scenario's options, or put its bug before a plugin's", async () => {
    expect(await firstLine({ ...RACY, release: 'zed' }, { runs: 50 })).toMatch(/^anti-affinity is violated/);
    const plugins = [{ properties: { mine: { when: 'at-rest', check: ({ servers }) => servers.a && 'a is there' } } }];
    expect(await firstLine(dirty, { plugins })).toBe('mine is violated: a is there.');
  });
});

describe('toViolate', () => {
  it('looks at the named property alone', async () => {
    await expect(RACY).toViolate('anti-affinity', QUICK);
    await expect(RACY).not.toViolate('capacity', { ...QUICK, properties: ['anti-affinity'] });
    await expect(expect(RACY).toViolate('capacity', QUICK)).rejects.toThrow('Expected a violation of capacity');
    await expect(expect(RACY).not.toViolate('anti-affinity', QUICK)).rejects.toThrow('anti-affinity is violated');
  });

  it('takes a catalogue name and an advisory', async () => {
    await expect('anti-affinity-2-on-2').toViolate('no-needless-failure');
  });
});

describe('an error', () => {
  const plugins = [{ filters: { Broken: () => JSON.parse('{') } }];

  it.each([
    ['a plugin', (it) => it.toHoldInvariants({ plugins }), 'filter "Broken" threw'],
    ['a plugin, for toViolate', (it) => it.toViolate('capacity', { plugins }), 'filter "Broken" threw'],
    ['a property', (it) => it.toViolate('afinity'), 'Did you mean "affinity"?'],
    ['the arguments', (it) => it.toViolate(QUICK), 'the name of a property'],
    ['an option', (it) => it.toHoldInvariants({ run: 5 }), 'Did you mean "runs"?'],
  ])('in %s rejects, even under .not', async (_, match, message) => {
    await expect(match(expect(SAFE))).rejects.toThrow(message);
    await expect(match(expect(SAFE).not)).rejects.toThrow(message);
  });
});

describe('a search that could not have failed', () => {
  const refused = { ...SAFE, config: { quota: { instances: 0 } } };
  const excused = { ...RACY, expect: ['anti-affinity'] };
  const only = (...properties) => ({ ...QUICK, properties });

  it.each([
    ['refused by the quota', refused, (it) => it.toHoldInvariants(QUICK)],
    ['refused by the quota', refused, (it) => it.toViolate('capacity', QUICK)],
    ['no driver failed', SAFE, (it) => it.toViolate('fault-names-cause', only('capacity'))],
    ['excuses every property that is checked', excused, (it) => it.toHoldInvariants(only('anti-affinity'))],
    ['no quota could be reached', excused, (it) => it.toHoldInvariants(only('anti-affinity', 'quota'))],
  ])('rejects, even under .not: %s', async (message, scenario, match) => {
    await expect(match(expect(scenario))).rejects.toThrow(message);
    await expect(match(expect(scenario).not)).rejects.toThrow(message);
  });

  it('can fail with ignoreExpect', async () => {
    const options = { ...only('anti-affinity'), ignoreExpect: true };
    await expect(expect(excused).toHoldInvariants(options)).rejects.toThrow('anti-affinity is violated');
    expect((await check(excused, options)).violations).toMatchObject([{ expected: false }]);
  });

  it('is passed over by fast-check, which fails if all are', async () => {
    const holds = (...scenarios) =>
      fc.check(
        fc.asyncProperty(fc.constantFrom(...scenarios), (each) => expect(each).toHoldInvariants({ runs: 1 })),
        { seed: 1, numRuns: 5, maxSkipsPerRun: 4 },
      );
    const mixed = await holds(refused, SAFE);
    expect([mixed.failed, mixed.numSkips > 0]).toEqual([false, true]);
    expect((await holds(refused)).failed).toBe(true);
  });
});
