import { describe, expect, it } from 'vitest';
import { outcomesOfModel } from '../../src/check/outcomes.ts';
import { runModel } from '../../src/check/run.ts';
import { sample, samplerFor } from '../../src/check/sample.ts';
import { traceOf } from '../../src/cloud/tracing.ts';
import { explore } from '../../src/library/index.ts';
import { record } from '../../src/search/record.ts';
import { boot, host, modelOf, SMALL } from '../support.ts';

const cloud = (release, hosts, steps, more = {}) => modelOf({ release, hosts, flavors: SMALL, steps, ...more });
const oneSlot = (name) => host(name, { memory_mb: 2560, ram_allocation_ratio: 1 });
const serversAfter = (model) => runModel(model).outcome.servers;
const search = (model, runs) => sample(model, { seed: 1, strategy: 'portfolio', runs });
const endsOf = async (model, runs) => (await outcomesOfModel(model, { runs })).outcomes.map(({ outcome }) => outcome);

describe('hosts that all fail, with three attempts', () => {
  it.each([
    ['grizzly', 1, 'ERROR', 'NoValidHost', ['fault-names-cause']],
    ['grizzly', 2, 'ERROR', 'NoValidHost', ['fault-names-cause']],
    ['grizzly', 3, 'BUILD', null, ['no-stuck-build']],
    ['grizzly', 4, 'BUILD', null, ['no-stuck-build']],
    ['mitaka', 1, 'ERROR', 'NoValidHost', ['fault-names-cause']],
    ['mitaka', 2, 'ERROR', 'NoValidHost', ['fault-names-cause']],
    ['mitaka', 3, 'ERROR', 'MaxRetriesExceeded', []],
    ['mitaka', 4, 'ERROR', 'MaxRetriesExceeded', []],
    ['zed', 2, 'ERROR', 'MaxRetriesExceeded', ['fault-names-cause']],
    ['zed', 3, 'ERROR', 'MaxRetriesExceeded', []],
  ])('%s with %i ends in %s, %s', (release, count, status, fault, violated) => {
    const { outcome, violations } = runModel(cloud(release, [host('h', { count, spawn: 'fail' })], [boot('a')]));
    expect(outcome.servers.a).toMatchObject({ status, fault });
    expect(violations.map(({ property }) => property)).toEqual(violated);
  });
});

it.each([
  ['grizzly', ['ACTIVE', 'ACTIVE', 'ERROR']],
  ['mitaka', ['ERROR', 'ERROR', 'ERROR']],
])('a multi-create of three with room for two on %s gives %j', (release, statuses) => {
  const servers = serversAfter(cloud(release, [oneSlot('h1'), oneSlot('h2')], [boot('a', { count: 3 })]));
  expect(Object.values(servers).map(({ status }) => status)).toEqual(statuses);
});

it.each([
  ['grizzly', ['ACTIVE on h1']],
  ['mitaka', ['ACTIVE on h1', 'ERROR on null']],
])('a forced boot whose spawn may fail once on %s ends as %j', async (release, ends) => {
  const steps = [boot('a', { availability_zone: 'nova:h1' })];
  const model = cloud(release, [host('h1'), host('h2')], steps, { faults: { spawn_failures: 1 } });
  const seen = (await endsOf(model, 100)).map(({ servers: { a } }) => `${a.status} on ${a.host}`);
  expect([...new Set(seen)].sort()).toEqual(ends);
  expect((await search(model, 100)).coverage.reschedules > 0).toBe(release === 'grizzly');
});

it.each([
  ['grizzly', [], 'ERROR'],
  ['grizzly', [{ audit: 'h1' }], 'ACTIVE'],
  ['mitaka', [], 'ACTIVE'],
])('a boot into room just freed on %s, after %j, is %s', (release, between, status) => {
  const steps = [boot('a'), { delete: 'a' }, ...between, boot('b')];
  expect(serversAfter(cloud(release, [oneSlot('h1')], steps)).b.status).toBe(status);
});

it.each([
  ['grizzly', 'BUILD'],
  ['mitaka', 'ERROR'],
  ['zed', 'ERROR'],
])('a compute restarted in mid-spawn on %s leaves the server in %s, on its host', (release, status) => {
  const explorer = explore({ release, hosts: [host('h1')], flavors: SMALL, steps: [boot('a')] });
  explorer.until('spawns a');
  explorer.back();
  explorer.restart('h1');
  explorer.run();
  expect(explorer.outcome.servers.a).toMatchObject({ status, host: 'h1' });
});

describe('a scheduler call that times out on mitaka', () => {
  const faultsOfA = async (hosts, max_attempts) => {
    const more = { faults: { timeouts: 1 }, config: { scheduler: { max_attempts } } };
    const model = cloud('mitaka', hosts, [boot('a')], more);
    const runOf = (run) => record(model.kernel, samplerFor(model, { seed: 1, strategy: 'portfolio' }, run));
    // The budget can be spent on a host's call to the conductor too.
    const timesOutElsewhere = ({ choice }) => choice.fault && !choice.option.includes('scheduler');
    const runs = Array.from({ length: 300 }, (_, run) => runOf(run)).filter(
      ({ entries }) => !entries.some(timesOutElsewhere),
    );
    expect(runs.some(({ entries }) => entries.some(({ choice }) => choice.fault))).toBe(true);
    return new Set(runs.map((run) => traceOf(model, run).outcome.servers.a.fault));
  };

  it('is repeated', async () => expect(await faultsOfA([host('h1')], 3)).toEqual(new Set([null])));

  it('is not repeated with one attempt', async () =>
    expect(await faultsOfA([host('h1')], 1)).toEqual(new Set([null, 'MessagingTimeout'])));

  it('can consume the last slot twice', async () =>
    expect(await faultsOfA([oneSlot('h1')], 3)).toEqual(new Set([null, 'NoValidHost'])));
});
