import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { all, perform, reply } from '../../src/kernel/effects.ts';
import { addResources, fitsHost } from '../../src/resources/capacity.ts';
import { demandOf } from '../accounting.ts';
import { hostOf, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import type { AllocateReply, ProviderEvent } from '../messages.ts';
import { excluding, including } from '../names.ts';
import type { ProviderLedger } from '../roles.ts';
import { indexConsumer } from './allocations.ts';

function consumerIn(event: object): string {
  return (event as { server: string }).server;
}

/**
 * One host's inventory and allocations in Placement. A claim is checked and written at once, which is what keeps
 * stale schedulers from overfilling a host. A disabled provider is no candidate, but still takes claims.
 */
export const providerMachine: AnyStateMachine = setup({
  types: {} as Types<ProviderLedger, ProviderEvent>,
  guards: {
    startsDisabled: ({ context: { env, host } }) => hostOf(env, host).disabled,
    hasRoom: ({ context: { env, host, used }, event }) =>
      fitsHost(hostOf(env, host), used, demandOf(env, [consumerIn(event)])),
  },
  actions: {
    addConsumer: assign(({ context, event }) => ({
      consumers: including(context.consumers, consumerIn(event)),
      used: addResources(context.used, demandOf(context.env, [consumerIn(event)])),
    })),
    removeConsumer: assign(({ context, event }) => ({
      consumers: excluding(context.consumers, consumerIn(event)),
      used: addResources(context.used, demandOf(context.env, [consumerIn(event)]), -1),
    })),
    grant: emit(({ context: { host }, event }) =>
      all(
        perform(indexConsumer, { server: consumerIn(event), host }),
        report({ type: 'allocated', server: consumerIn(event), host }),
        reply<AllocateReply>({ type: 'allocated' }),
      ),
    ),
    refuse: emit(({ context: { host }, event }) =>
      all(
        report({ type: 'allocationRefused', server: consumerIn(event), host }),
        reply<AllocateReply>({ type: 'full' }),
      ),
    ),
    reportRelease: emit(({ context: { host }, event }) =>
      report({ type: 'allocationReleased', server: consumerIn(event), host }),
    ),
    acknowledge: emit(reply({ type: 'done' })),
  },
}).createMachine({
  id: 'provider',
  context: ({ input: { env, name } }) => {
    const consumers = env.initialServers.get(name) ?? [];
    const used = addResources(demandOf(env, consumers), hostOf(env, name).leaked);
    return { env, host: name, consumers, used };
  },
  initial: 'registering',
  states: {
    registering: { always: [{ guard: 'startsDisabled', target: 'disabled' }, { target: 'enabled' }] },
    enabled: {},
    disabled: {},
  },
  on: {
    allocate: [{ guard: 'hasRoom', actions: ['addConsumer', 'grant'] }, { actions: 'refuse' }],
    release: { actions: ['removeConsumer', 'reportRelease'] },
    disable: { target: '.disabled', actions: 'acknowledge' },
    enable: { target: '.enabled', actions: 'acknowledge' },
  },
});
