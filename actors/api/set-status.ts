import { type AnyStateMachine, emit, setup } from 'xstate';
import { ask, call } from '../../src/kernel/effects.ts';
import { writeStatus } from '../database/hosts.ts';
import type { Types } from '../deployment.ts';
import type { Done } from '../messages.ts';
import { providerAt } from '../roles.ts';

interface Order {
  readonly host: string;
  readonly disabled: boolean;
}

/** Disables or enables a compute service: first its row, then its provider. */
export const setStatusMachine: AnyStateMachine = setup({
  types: {} as Types<Order, Done, Order>,
  actions: {
    writeStatus: emit(({ context: { host, disabled } }) => ask(writeStatus, { host, disabled })),
    tellPlacement: emit(({ context }) =>
      call(providerAt(context.host), { type: context.disabled ? 'disable' : 'enable' }),
    ),
  },
}).createMachine({
  id: 'setStatus',
  context: ({ input: { env, order } }) => ({ env, ...order }),
  initial: 'savingService',
  states: {
    savingService: { entry: 'writeStatus', on: { done: 'tellingPlacement' } },
    tellingPlacement: { entry: 'tellPlacement', on: { done: 'done' } },
    done: { type: 'final' },
  },
});
