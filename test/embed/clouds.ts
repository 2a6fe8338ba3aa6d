import { expect, onTestFinished } from 'vitest';
import { replay, startCloud } from '../../src/library/index.ts';
import { host, SMALL } from '../support.ts';

export const small = { flavor: 'small' };
export const fine = async () => {};
export const instant = {
  hosts: [host('h1', { vcpus: 16 }), host('h2')],
  flavors: SMALL,
  latency: { rpc: '0ms', database: '0ms', placement: '0ms', spawn: '0ms', transfer: '0ms' },
};

export const onWarning = () => {};
export const grouped = { ...instant, groups: { g: { policy: 'anti-affinity' } } };
export const member = { ...small, group: 'g' };

/** One server a host, by a slot that is taken in the scheduler. */
export const slots = {
  admit: ({ name }, { server }, { get, set }) => !get(name) && !set(name, server),
  withdraw: ({ name }, _, { set }) => set(name, undefined),
  alternates: (hosts, _, { choose }) => (hosts.length > 0 ? [choose(hosts)] : []),
  lateChecks: { Known: ({ name }, { server }, cloud, { hosts }) => name in hosts && server in cloud.servers },
};

export function started(scenario, options) {
  const cloud = startCloud(scenario, options);
  onTestFinished(() => cloud.stop());
  return cloud;
}

/** Waits for the cloud, and expects the kernel to take the same steps to the same end. */
export async function settledAndReplayed(cloud, options) {
  const outcome = await cloud.settled();
  const trace = JSON.parse(JSON.stringify(cloud.trace()));
  const replayed = await replay(trace, options);
  expect(replayed).toMatchObject({ status: 'reproduced', first_difference: null });
  expect(trace.events).toHaveLength(trace.choices.length);
  expect(replayed.outcome).toEqual(outcome);
  return outcome;
}

export function heard(cloud, event) {
  const events = [];
  cloud.on(event, (each) => events.push(each));
  return events;
}
