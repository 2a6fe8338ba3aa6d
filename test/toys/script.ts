import { assign, emit, setup } from 'xstate';
import { cast, type Effect, type Job, note, reply } from '../../src/kernel/effects.ts';
import { Handler, Resident, type Role } from '../../src/kernel/roles.ts';
import type { Request, System } from '../../src/kernel/system.ts';

/** A handler that emits its effects in order, waits for one event after each but the last, and notes what it hears. */
const SCRIPT = new Handler('script');

const scriptMachine = setup({ types: {} as { context: { name: string; left: readonly Effect[] } } }).createMachine({
  context: ({ input }) => ({ name: input.name, left: input.order }),
  initial: 'acting',
  states: {
    acting: {
      entry: emit(({ context }) => context.left[0]),
      always: { guard: ({ context }) => context.left.length === 1, target: 'done' },
      on: {
        '*': {
          target: 'acting',
          reenter: true,
          actions: [
            emit(({ context, event }) => say(`${context.name}: ${Object.values(event).join(' ')}`)),
            assign({ left: ({ context }) => context.left.slice(1) }),
          ],
        },
      },
    },
    done: { type: 'final' },
  },
});

type Letter = { type: 'put'; text: string };

/** Residents that keep the texts they are sent, and answer `stored`. */
export const DISK = new Resident('disk', { durable: true });
export const MEMORY = new Resident('memory', { durable: false });

const boxMachine = setup({ types: {} as { context: { texts: string[] }; events: Letter } }).createMachine({
  context: { texts: [] },
  initial: 'open',
  states: { open: {} },
  on: {
    put: {
      actions: [
        assign({ texts: ({ context, event }) => [...context.texts, event.text] }),
        emit(reply({ type: 'stored' })),
      ],
    },
  },
});

export const put = (text: string): Letter => ({ type: 'put', text });
export const say = (text: string): Effect => note({ type: 'said', text });

export function job(name: string, on: string | readonly string[], ...order: Effect[]): Job {
  return { role: SCRIPT, name, on, order };
}

export function stimulus(name: string, effect: Effect): Request {
  return { label: name, thread: name, effect };
}

/** A request that runs a script in a process, as a thread of its own. */
export function script(name: string, process: string, ...effects: Effect[]): Request {
  return stimulus(name, cast(job(name, process, ...effects)));
}

export function toy(phases: System['phases'], { machines = new Map(), ...rest }: Partial<System> = {}): System {
  const standard: [Role, typeof boxMachine | typeof scriptMachine][] = [
    [SCRIPT, scriptMachine],
    [DISK, boxMachine],
    [MEMORY, boxMachine],
  ];
  return { env: null, machines: new Map([...standard, ...machines]), phases, monitors: [], ...rest };
}
