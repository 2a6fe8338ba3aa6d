import { assign, emit } from 'xstate';
import { all, perform, reply } from '../../src/kernel/effects.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { addResources, fitsHost } from '../../src/resources/capacity.ts';
import { allocationFor, initialClaims, sumOf } from '../claims.ts';
import { hostOf, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import { PROVIDER, type ProviderLedger } from '../roles.ts';
import { indexConsumer } from './allocations.ts';

function without(ledger: ProviderLedger, consumer: string): Omit<ProviderLedger, 'host'> {
  const held = ledger.allocations.find((allocation) => allocation.consumer === consumer);
  if (!held) return { allocations: ledger.allocations, used: ledger.used };
  return {
    allocations: ledger.allocations.filter((other) => other !== held),
    used: addResources(ledger.used, held.resources, -1),
  };
}

/**
 * One host's inventory and allocations in Placement. A claim is checked and written at once, which is what keeps
 * stale schedulers from overfilling a host. It replaces what its consumer held before. A disabled provider is no
 * candidate, but still takes claims.
 */
export const providerMachine = defineActor({
  role: PROVIDER,
  types: {} as Types<ProviderLedger>,
  guards: {
    startsDisabled: ({ context: { env, host } }) => env.flow.disabledTrait && hostOf(env, host).disabled,
    hasRoom: ({ context, event }) => {
      const { consumer, resources } = narrow(event, 'allocate').allocation;
      return fitsHost(hostOf(context.env, context.host), without(context, consumer).used, resources);
    },
  },
  calls: {},
  actions: {
    write: assign(({ context, event }) => {
      const { allocation } = narrow(event, 'allocate', 'assign');
      const { allocations, used } = without(context, allocation.consumer);
      return {
        allocations: [...allocations, allocation].sort((a, b) => (a.consumer < b.consumer ? -1 : 1)),
        used: addResources(used, allocation.resources),
      };
    }),
    erase: assign(({ context, event }) => without(context, narrow(event, 'release').consumer)),
    grant: emit(({ context: { host }, event }) => {
      const { consumer } = narrow(event, 'allocate').allocation;
      return all(
        perform(indexConsumer, { consumer, host }),
        note({ type: 'allocated', server: consumer, host }),
        reply({ type: 'allocated' }),
      );
    }),
    refuse: emit(({ context: { host }, event }) =>
      all(
        note({ type: 'allocationRefused', server: narrow(event, 'allocate').allocation.consumer, host }),
        reply({ type: 'full' }),
      ),
    ),
    noteRelease: emit(({ context: { host }, event }) =>
      note({ type: 'allocationReleased', server: narrow(event, 'release').consumer, host }),
    ),
    acknowledge: emit(reply({ type: 'done' })),
  },
}).createMachine({
  id: 'provider',
  context: ({ input: { env, name } }) => {
    const allocations = initialClaims(env, name).map((claim) => allocationFor(env, name, claim));
    return { env, host: name, allocations, used: sumOf(allocations, hostOf(env, name).leaked) };
  },
  initial: 'registering',
  states: {
    registering: { always: [{ guard: 'startsDisabled', target: 'disabled' }, { target: 'enabled' }] },
    enabled: {},
    disabled: {},
  },
  on: {
    allocate: [{ guard: 'hasRoom', actions: ['write', 'grant'] }, { actions: 'refuse' }],
    assign: { actions: 'write' },
    release: { actions: ['erase', 'noteRelease'] },
    disable: { target: '.disabled', actions: 'acknowledge' },
    enable: { target: '.enabled', actions: 'acknowledge' },
  },
});
