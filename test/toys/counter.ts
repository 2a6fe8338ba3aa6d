import { emit, setup } from 'xstate';
import { acquire, ask, cast, Procedure, type Store, setTimer } from '../../src/kernel/effects.ts';
import { Handler, Table } from '../../src/kernel/roles.ts';
import type { Monitor, System } from '../../src/kernel/system.ts';
import { say, script, stimulus, toy } from './script.ts';

export const LOST_UPDATE = 'no-lost-update';
export const COUNTER = new Table<number>('counter', () => 0);
const WRITES_SEEN = new Table<number>('writesSeen', () => 0);
const ADDER = new Handler('adder');

const read = new Procedure('read', 'db', (store: Store) => ({ type: 'value', value: store.get(COUNTER, 'n') }));
const write = new Procedure('write', 'db', (store: Store, value) => {
  store.set(COUNTER, 'n', value);
  return { type: 'written' };
});

const adderMachine = setup({ types: {} as { context: { locked: boolean } } }).createMachine({
  context: ({ input }) => ({ locked: input.order }),
  initial: 'starting',
  states: {
    starting: { always: [{ guard: ({ context }) => context.locked, target: 'locking' }, 'reading'] },
    locking: { entry: emit(acquire({ name: 'counter', slots: 1 })), on: { granted: 'reading' } },
    reading: { entry: emit(ask(read, null)), on: { value: 'writing', timeout: 'done' } },
    writing: { entry: emit(({ event }) => ask(write, event.value + 1)), on: { written: 'done', timeout: 'done' } },
    done: { type: 'final' },
  },
});

const noLostUpdate: Monitor = {
  name: LOST_UPDATE,
  watches: [COUNTER],
  changed(store) {
    const writes = store.get(WRITES_SEEN, 'n') + 1;
    store.set(WRITES_SEEN, 'n', writes);
    const value = store.get(COUNTER, 'n');
    return value === writes ? undefined : `${value} after ${writes} writes`;
  },
};

/**
 * Each adder reads a remote counter and writes it back plus one, in five steps without the lock: request, read,
 * value, write, written. Noise threads take three steps each and share nothing.
 */
export function counter({ adders = 2, locked = false, noise = 0 } = {}): System {
  const names = (prefix: string, length: number): string[] => Array.from({ length }, (_, index) => prefix + index);
  const requests = [
    ...names('noise', noise).map((name) => script(name, name, setTimer('a', 1), setTimer('b', 1), say('end'))),
    ...names('add', adders).map((name) => stimulus(name, cast({ role: ADDER, name, on: 'app', order: locked }))),
  ];
  return toy([requests], { machines: new Map([[ADDER, adderMachine]]), monitors: [noLostUpdate] });
}
