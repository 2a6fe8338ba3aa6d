import { expect, it } from 'vitest';
import { releaseFor, requireSupported, withheldAssumptions } from '../../src/bridge/support.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { boot, host, SMALL } from '../support.ts';

const hinted = boot('b', { scheduler_hints: { different_host: ['a'] } });
const open = (steps, options) => openScenario({ hosts: [host('h1')], flavors: SMALL, steps }, options);

it('refuses a hint that names a server with no id yet', () => {
  expect(() => requireSupported(open([boot('a'), hinted]))).not.toThrow();
  expect(() => requireSupported(open([{ parallel: [boot('a'), hinted] }]))).toThrow(/hint of b that names a/);
});

it('refuses a filter in TypeScript, by name', () => {
  const plugins = [{ filters: { Mine: () => true } }];
  expect(() => requireSupported(open([boot('a')], { plugins }))).toThrow(/TypeScript filter Mine/);
});

it('refuses a name that a trace could not tell from its own marks', () => {
  expect(() => requireSupported(open([boot('web#1')]))).not.toThrow();
  expect(() => requireSupported(open([boot('web~2')]))).toThrow(/web~2, whose name ends/);
  expect(() => requireSupported(openScenario({ hosts: [host('rack/1')] }))).toThrow(/rack.1, whose name has a slash/);
});

it('names an option that Nova is not given, but no extra spec, which it is', () => {
  const { scenario } = openScenario({
    ignored: ['JsonFilter'],
    hosts: [host('h1')],
    flavors: { small: { ...SMALL.small, extra_specs: { 'hw:pmem': '4GB' } } },
    steps: [boot('a')],
  });
  expect(withheldAssumptions(scenario)).toEqual([expect.stringMatching(/filter JsonFilter is not passed on to Nova/)]);
});

it.each([
  ['26.2.2', 'zed'],
  ['22.0.1', 'victoria'],
  ['29.1.0.dev12', '29.1.0'],
  ['0.0.1', '2025.1'],
])('models Nova %s as %s', (version, release) => {
  expect(releaseFor(version)).toBe(release);
});
