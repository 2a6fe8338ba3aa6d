import { assign, emit, setup } from 'xstate';
import { ask, cast, Procedure, type Store } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { type ActorInput, Handler, Table } from '../../src/kernel/roles.ts';
import type { System } from '../../src/kernel/system.ts';
import { UnreducedSearch } from '../../src/search/exhaustive/unreduced.ts';
import { timed } from '../measure.ts';
import { ATTEMPTS, type Explored, RADIX, SLOTS, sorted } from './protocol.ts';

type Answer = { type: 'seen'; generation: number } | { type: 'claimed' } | { type: 'refused' };

const HOST = new Table('host', () => ({ generation: 0, holders: 0 }));
const CLIENT = new Handler('client', {} as { order: number });

const read = new Procedure(
  'read',
  'db',
  (store: Store, _: null): Answer => ({ type: 'seen', generation: store.get(HOST, 'h').generation }),
);

const claim = new Procedure('claim', 'db', (store: Store, { id, seen }: { id: number; seen: number }): Answer => {
  const { generation, holders } = store.get(HOST, 'h');
  if (seen !== generation) return { type: 'refused' };
  store.set(HOST, 'h', { generation: generation + 1, holders: holders * RADIX + id });
  return { type: 'claimed' };
});

const client = setup({
  types: {} as { context: { id: number; attempt: number }; events: Answer; input: ActorInput<null, number> },
}).createMachine({
  context: ({ input }) => ({ id: input.order, attempt: 1 }),
  initial: 'reading',
  states: {
    reading: {
      entry: emit(ask(read, null)),
      on: {
        seen: [
          { guard: ({ event }) => event.generation === SLOTS, target: 'done' },
          {
            actions: emit(({ context, event }) => ask(claim, { id: context.id, seen: event.generation })),
            target: 'claiming',
          },
        ],
      },
    },
    claiming: {
      on: {
        claimed: 'done',
        refused: [
          { guard: ({ context }) => context.attempt === ATTEMPTS, target: 'done' },
          { actions: assign({ attempt: ({ context }) => context.attempt + 1 }), target: 'reading' },
        ],
      },
    },
    done: { type: 'final' },
  },
});

function systemOf(clients: number): System {
  const requests = Array.from({ length: clients }, (_, index) => {
    const name = `client-${index + 1}`;
    return { label: name, thread: name, effect: cast({ role: CLIENT, name, on: 'app', order: index + 1 }) };
  });
  return { env: null, machines: new Map([[CLIENT, client]]), phases: [requests], monitors: [] };
}

export async function onKernel(clients: number): Promise<Explored> {
  const ends: number[] = [];
  const { result: states, cpu } = await timed(() => {
    const kernel = new Kernel(systemOf(clients), { stepping: 'table', maxTableNodes: Infinity });
    const search = new UnreducedSearch(kernel, {
      sawStep() {},
      sawEnd: (world) => ends.push(kernel.view(world).get(HOST, 'h').holders),
    });
    while (!search.advance(10_000));
    return search.states;
  });
  return { states, ends: sorted(ends), cpu };
}
