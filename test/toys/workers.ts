import { assign, emit, setup } from 'xstate';
import { cast, setTimer } from '../../src/kernel/effects.ts';
import { Handler } from '../../src/kernel/roles.ts';
import type { System } from '../../src/kernel/system.ts';
import { stimulus, toy } from './script.ts';

const WORKER = new Handler('worker');

const workerMachine = setup({ types: {} as { context: { left: number } } }).createMachine({
  context: ({ input }) => ({ left: input.order - 1 }),
  initial: 'deciding',
  states: {
    deciding: { always: [{ guard: ({ context }) => context.left === 0, target: 'done' }, 'waiting'] },
    waiting: {
      entry: emit(setTimer('tick', 1)),
      on: { timer: { target: 'deciding', actions: assign({ left: ({ context }) => context.left - 1 }) } },
    },
    done: { type: 'final' },
  },
});

/**
 * N workers of K steps that share nothing. There are (NK)! / K!^N runs, all equivalent, and (K + 1)^N states
 * between the opening rest and the closing one.
 */
export function workers(count: number, steps: number): System {
  const names = Array.from({ length: count }, (_, index) => `w${index}`);
  const requests = names.map((name) => stimulus(name, cast({ role: WORKER, name, on: name, order: steps })));
  return toy([requests], { machines: new Map([[WORKER, workerMachine]]) });
}
