import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { check, loadScenario } from '../../src/library/index.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/verdicts/${name}`, import.meta.url));
const told = async (source, options) =>
  (await check(source, { runs: 20, out: null, ...options })).violations[0].explanation;
const ALL_PLACED = { plugins: [fixture('all-placed.mjs')], properties: ['all-placed'] };

describe('an explanation', () => {
  it('keeps the host without which there would be no race', async () => {
    expect(await told(fixture('slip.yaml'), ALL_PLACED)).toMatch(/with h-1, h-2;.*\nRace: step \d+ reads something/s);
  });

  it.each([{ seed: 1 }, { seed: 2 }, { exhaustive: true, runs: undefined }])(
    'shows an alternate filling up, with %o',
    async (options) => {
      const story = await told('alternates-fill-up', options);
      expect(story).toMatch(
        /alternates: h2.*Placement refuses a on h2.*\nRace: step .*\nOrder: .* not in every other/s,
      );
    },
  );

  it('calls no order of arrival a race', async () => {
    const steps = [{ parallel: [boot('a'), { disable: 'h' }] }];
    const scenario = { hosts: [host('h')], flavors: SMALL, steps };
    const story = await told(scenario, { ...ALL_PLACED, runs: 100 });
    expect(story).toMatch(/^Order: the property holds .* as listed, but not in the order of this run/m);
    expect(story).not.toMatch(/race/i);
  });

  it('says when the requests in turn were only sampled', async () => {
    const slip = loadScenario(fixture('slip.yaml'));
    const hosts = [host('h', { count: 201 })];
    expect(await told({ ...slip, hosts }, ALL_PLACED)).toMatch(/^Order: the property held in a sample of \d+ runs/m);
  });

  it('blames what is at fault before the first step', async () => {
    const leaked = await told(fixture('leaked-initial.json'));
    expect(leaked).toMatch(/on h1 \("leaked"\) take .*correct the scenario's "leaked"\./s);
    const cloud = (more) => ({ hosts: [host('h', { vcpus: 1, cpu_allocation_ratio: 1, ...more })], flavors: SMALL });
    const resident = (name) => ({ name, host: 'h', flavor: 'small' });
    const steps = [boot('c')];
    expect(await told({ ...cloud({ leaked: { VCPU: 1 } }), servers: [resident('a')], steps })).toContain(
      '"servers" or "leaked".',
    );
    expect(await told({ ...cloud(), servers: ['a', 'b'].map(resident), steps })).toContain(`scenario's "servers".`);
  });
});

describe('an explanation stands alone', () => {
  it.each([
    ['member-quota-race', /counts group web for web-\d: it has 0 members and may have 1/],
    ['quota-recheck-leak', /recounts quota for \w: the project uses 2 of 1 instances, so it is exceeded/],
    [
      'claim-conflict',
      /by RAMWeigher.*it needs 2048 MEMORY_MB, and 1024 is left.*Depends on: scheduler.max_attempts is 1/s,
    ],
    ['benched-host', /by BuildFailureWeigher \(0 against -1000000\).*build_failure_weight_multiplier=0/s],
    ['negative-disk', /testing only MEMORY_MB.*Depends on: DiskFilter is not among/s],
    ['stale-cache-entry', /which show a on h1.*\n +\(out of date, as a has left h1/],
    ['delete-stuck-on-dead-source', /gets no answer to its call.*Terms: .*task = /s],
  ])('for %s', async (entry, words) => {
    expect(await told(entry, { runs: 100 })).toMatch(words);
  });
});

describe('the line that says how to replay', () => {
  it('is a call of the library when a plugin is no file', async () => {
    const plugins = [{ properties: { never: { when: 'at-rest', check: () => 'no' } } }];
    const story = await told('stuck-build', { plugins, properties: ['never'], out: sandbox().folder });
    expect(story).toMatch(/^Replay: await replay\(".*\.json", \{ plugins \}\)/m);
  });
});
