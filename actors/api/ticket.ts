import { assign, emit } from 'xstate';
import { all, cast, type Effect } from '../../src/kernel/effects.ts';
import { defineActor, ignore, narrow } from '../../src/kernel/statechart.ts';
import type { MoveRequest } from '../copies.ts';
import { API, bootOf, type Types } from '../deployment.ts';
import type { TicketEvent } from '../messages.ts';
import { MOVE } from '../move-roles.ts';
import { castDelete, TICKET } from '../roles.ts';

/** Stands for the refusal of a server that a multi-create was cut short of. */
export const NOT_CREATED = 'NOT_CREATED';

type Waiting = MoveRequest | null;

/** `null` stands for a delete. */
const requestIn = (event: TicketEvent): Waiting => (event.type === 'move' ? event.request : null);

function makeRequest(server: string, request: Waiting): Effect {
  if (!request) return castDelete(server);
  const name = `${request.verb} ${server}`;
  const goal = request.flavor ?? request.host;
  return cast({ role: MOVE, name, on: API, order: { server, ...request }, thread: goal ? `${name} to ${goal}` : name });
}

const whileWaiting = {
  answer: [
    { guard: 'wasRefused', target: 'refused', actions: 'forgetRequests' },
    { target: 'accepted', actions: ['makeRequests', 'forgetRequests'] },
  ],
  delete: [{ guard: 'repeatsDelete' }, { actions: 'keepRequest' }],
  move: { actions: 'keepRequest' },
} as const;

/** What a user knows of a server. A delete or a move needs its id, so it waits for the answer to the boot. */
export const ticketMachine = defineActor({
  role: TICKET,
  types: {} as Types<{
    readonly server: string;
    readonly refusal: string | null;
    readonly waiting: readonly Waiting[];
  }>,
  guards: {
    existsAlready: ({ context: { env, server } }) => bootOf(env, server).initial_host !== undefined,
    wasRefused: ({ event }) => narrow(event, 'answer').refusal !== null,
    // With moves, the outcome shows that the second of two deletes was refused.
    repeatsDelete: ({ context }) => !context.env.hasMoves && context.waiting.length > 0,
  },
  calls: {},
  actions: {
    keepRefusal: assign(({ event }) => ({ refusal: narrow(event, 'answer').refusal })),
    keepRequest: assign(({ context, event }) => ({ waiting: [...context.waiting, requestIn(event)] })),
    forgetRequests: assign({ waiting: [] }),
    makeRequest: emit(({ context, event }) => makeRequest(context.server, requestIn(event))),
    makeRequests: emit(({ context: { server, waiting } }) => all(waiting.map((each) => makeRequest(server, each)))),
  },
}).createMachine({
  id: 'ticket',
  context: ({ input: { env, name } }) => ({ env, server: name, refusal: null, waiting: [] }),
  initial: 'unanswered',
  states: {
    unanswered: {
      always: { guard: 'existsAlready', target: 'accepted' },
      on: {
        answer: [{ guard: 'wasRefused', target: 'refused' }, { target: 'accepted' }],
        delete: { target: 'requestsWaiting', actions: 'keepRequest' },
        move: { target: 'requestsWaiting', actions: 'keepRequest' },
        queue: 'queued',
      },
    },
    requestsWaiting: { on: { ...whileWaiting, queue: 'queued' } },
    // A client holds the boot back, and never sends it if the servers before it never settle.
    queued: { on: { ...whileWaiting, queue: ignore } },
    accepted: {
      on: { delete: { actions: 'makeRequest' }, move: { actions: 'makeRequest' }, answer: ignore, queue: ignore },
    },
    refused: { entry: 'keepRefusal', on: { '*': ignore } },
  },
});
