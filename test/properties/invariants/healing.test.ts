import { expect, it } from 'vitest';
import { check, explore, loadScenario, replay } from '../../../src/library/index.ts';
import { readTrace } from '../../../src/trace/file.ts';
import { boot, host, SMALL, sandbox } from '../../support.ts';

async function leak(source, property, change = {}) {
  const scenario = { ...loadScenario(source), ...change };
  const [violation] = (await check(scenario, { exhaustive: true, properties: [property], out: sandbox().folder }))
    .violations;
  return violation;
}

it.each([
  ['deleted-reschedule-leak', /the next audit of \S+ frees that$/, true],
  ['quota-recheck-leak', /no periodic task frees that, so it stays until \S+ is deleted$/, false],
  ['policy-failure-leak', /no periodic task frees that, so it stays until \S+ is deleted$/, false],
])('says of leak %# whether an audit heals it, as it then does', async (source, clause, heals) => {
  const { message, trace: path } = await leak(source, 'no-leaked-allocation');
  expect(message).toMatch(clause);
  const trace = readTrace(path);
  const steps = [...trace.scenario.steps, ...trace.scenario.hosts.map(({ name }) => ({ audit: name }))];
  const { outcome } = await replay({ ...trace, scenario: { ...trace.scenario, steps } });
  const used = ({ hosts }) => Object.values(hosts).reduce((sum, { allocated }) => sum + allocated.VCPU, 0);
  expect(used(outcome) < used(trace.outcome)).toBe(heals);
});

it('says that no audit frees what the scheduler allocated to a server that is deleted from cell0', () => {
  const cloud = explore({
    hosts: [host('h1')],
    flavors: SMALL,
    faults: { timeouts: 1 },
    steps: [boot('a'), { audit: 'h1' }],
  });
  const take = (words) =>
    cloud.step(
      Number(
        cloud
          .pending()
          .text.split('\n')
          .find((line) => line.includes(words))
          .trim()
          .split(' ')[0],
      ),
    );
  while (!cloud.pending().text.includes('times out')) cloud.step();
  take('times out');
  cloud.hold('scheduler', 'placement');
  cloud.until('a ERROR');
  cloud.delete('a');
  cloud.release('placement');
  cloud.run();
  cloud.release();
  cloud.run();
  expect(cloud.violations[0].message).toMatch(/^a is deleted, .*; no periodic task frees that$/);
  cloud.run();
  expect(cloud.outcome.hosts.h1.allocated.VCPU).toBe(1);
});

it.each([
  ['delete-misses-host', {}, 'a periodic task of h1 reaps the guest within 30 minutes'],
  ['delete-misses-host', { running_deleted_instance_poll_interval: 90 }, 'reaps the guest within 90 seconds'],
  ['delete-misses-host', { running_deleted_instance_action: 'log' }, 'no periodic task removes the guest'],
  ['failed-cleanup', {}, 'no periodic task removes the guest until a is deleted'],
])('says of the guest in %s with %j: %s', async (name, DEFAULT, clause) => {
  expect((await leak(name, 'guests-accounted', { config: { DEFAULT } })).message).toContain(clause);
});
