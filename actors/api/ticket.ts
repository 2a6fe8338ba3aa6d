import { type AnyStateMachine, assign, emit, setup } from 'xstate';
import { cast } from '../../src/kernel/effects.ts';
import { API, bootOf, type Types } from '../deployment.ts';
import type { TicketEvent } from '../messages.ts';
import { DELETE } from '../roles.ts';

/** What a user knows of a server. A delete needs its id, so it waits for the answer to the boot. */
export const ticketMachine: AnyStateMachine = setup({
  types: {} as Types<{ readonly server: string; readonly refusal: string | null }, TicketEvent>,
  guards: {
    existsAlready: ({ context: { env, server } }) => bootOf(env, server).initial_host !== undefined,
    wasRefused: ({ event }) => 'refusal' in event && event.refusal !== null,
  },
  actions: {
    keepRefusal: assign(({ event }) => ({ refusal: 'refusal' in event ? event.refusal : null })),
    requestDelete: emit(({ context: { server } }) =>
      cast({ role: DELETE, name: server, on: API, order: { server }, thread: `delete ${server}` }),
    ),
  },
}).createMachine({
  id: 'ticket',
  context: ({ input: { env, name } }) => ({ env, server: name, refusal: null }),
  initial: 'unanswered',
  states: {
    unanswered: {
      always: { guard: 'existsAlready', target: 'accepted' },
      on: {
        answer: [{ guard: 'wasRefused', target: 'refused' }, { target: 'accepted' }],
        delete: 'deleteWaiting',
      },
    },
    deleteWaiting: {
      on: {
        answer: [
          { guard: 'wasRefused', target: 'refused' },
          { target: 'accepted', actions: 'requestDelete' },
        ],
      },
    },
    accepted: { on: { delete: { actions: 'requestDelete' } } },
    refused: { entry: 'keepRefusal' },
  },
});
