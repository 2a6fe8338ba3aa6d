import { assign, setup } from 'xstate';
import { getAdjacencyMap } from 'xstate/graph';
import { timed } from '../measure.ts';
import { ATTEMPTS, type Explored, RADIX, SLOTS, sorted } from './protocol.ts';

interface Client {
  readonly flight: 'request' | 'query' | 'answer' | 'claim' | 'claimed' | 'refused' | 'nothing';
  readonly seen: number;
  readonly attempt: number;
}

/** `xstate/graph` explores one machine, so this holds the host and every client. */
interface Whole {
  readonly generation: number;
  readonly holders: number;
  readonly clients: readonly Client[];
}

const FINISHED: Client = { flight: 'nothing', seen: 0, attempt: 0 };

function arrive({ generation, holders, clients }: Whole, index: number): Partial<Whole> {
  const { flight, seen, attempt } = clients[index] as Client;
  const becomes = (next: Client): Partial<Whole> => ({ clients: clients.with(index, next) });
  switch (flight) {
    case 'request':
      return becomes({ flight: 'query', seen, attempt });
    case 'query':
      return becomes({ flight: 'answer', seen: generation, attempt });
    case 'answer':
      return becomes(seen === SLOTS ? FINISHED : { flight: 'claim', seen, attempt });
    case 'claim':
      if (seen !== generation) return becomes({ flight: 'refused', seen: 0, attempt });
      return {
        ...becomes({ flight: 'claimed', seen: 0, attempt }),
        generation: generation + 1,
        holders: holders * RADIX + index + 1,
      };
    case 'refused':
      return becomes(attempt === ATTEMPTS ? FINISHED : { flight: 'query', seen, attempt: attempt + 1 });
    default:
      return becomes(FINISHED);
  }
}

function arrivalsIn({ clients }: Whole): { type: 'arrive'; index: number }[] {
  return clients.flatMap(({ flight }, index) => (flight === 'nothing' ? [] : [{ type: 'arrive', index }]));
}

export async function onGraph(count: number): Promise<Explored> {
  const clients = Array.from({ length: count }, (): Client => ({ flight: 'request', seen: 0, attempt: 1 }));
  const machine = setup({ types: {} as { context: Whole; events: { type: 'arrive'; index: number } } }).createMachine({
    context: { generation: 0, holders: 0, clients },
    on: { arrive: { actions: assign(({ context, event }) => arrive(context, event.index)) } },
  });
  const { result, cpu } = await timed(() => getAdjacencyMap(machine, { events: ({ context }) => arrivalsIn(context) }));
  const wholes = Object.values(result).map(({ state }) => state.context);
  const ends = wholes.filter((whole) => arrivalsIn(whole).length === 0).map(({ holders }) => holders);
  return { states: wholes.length, ends: sorted(ends), cpu };
}
