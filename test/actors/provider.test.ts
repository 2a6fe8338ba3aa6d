import { expect, it } from 'vitest';
import { providerMachine } from '../../actors/placement/provider.ts';
import { advance, flatMachine } from '../../src/kernel/flat.ts';
import { host, modelOf } from '../support.ts';

const { env } = modelOf({ hosts: [host('h1', { cpu_allocation_ratio: 1 })] });
const allocate = (consumer, VCPU) => ({
  type: 'allocate',
  allocation: { consumer, resources: { VCPU, MEMORY_MB: 0, DISK_GB: 0 } },
});

function ledgerAfter(...events) {
  const provider = flatMachine(providerMachine.chart);
  const start = provider.start({ env, name: 'h1' }).snapshot;
  const { allocations, used } = events.reduce((now, event) => advance(now, event).snapshot, start).context;
  return [used.VCPU, ...allocations.map(({ consumer, resources }) => `${consumer}=${resources.VCPU}`)];
}

it('keeps an allocation for each consumer, whether or not it is a server', () => {
  expect(ledgerAfter(allocate('move', 5), allocate('a', 3), allocate('b', 1))).toEqual([8, 'a=3', 'move=5']);
});

it('replaces what a consumer held, and keeps that if the new amount does not fit', () => {
  expect(ledgerAfter(allocate('a', 6), allocate('a', 7))).toEqual([7, 'a=7']);
  expect(ledgerAfter(allocate('a', 6), allocate('b', 1), allocate('a', 8))).toEqual([7, 'a=6', 'b=1']);
});

it('frees what was allocated, once', () => {
  const release = { type: 'release', consumer: 'a' };
  expect(ledgerAfter(allocate('a', 6), allocate('b', 1), release, release)).toEqual([1, 'b=1']);
});
