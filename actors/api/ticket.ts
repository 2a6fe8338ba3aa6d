import { assign, emit } from 'xstate';
import { cast } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import { API, bootOf, type Types } from '../deployment.ts';
import { DELETE, TICKET } from '../roles.ts';

/** What a user knows of a server. A delete needs its id, so it waits for the answer to the boot. */
export const ticketMachine = defineActor({
  role: TICKET,
  types: {} as Types<{ readonly server: string; readonly refusal: string | null }>,
  guards: {
    existsAlready: ({ context: { env, server } }) => bootOf(env, server).initial_host !== undefined,
    wasRefused: ({ event }) => narrow(event, 'answer').refusal !== null,
  },
  calls: {},
  actions: {
    keepRefusal: assign(({ event }) => ({ refusal: narrow(event, 'answer').refusal })),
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
        delete: ignore,
      },
    },
    accepted: { on: { delete: { actions: 'requestDelete' }, answer: ignore } },
    refused: { entry: 'keepRefusal', on: { '*': ignore } },
  },
});
