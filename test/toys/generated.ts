// Generated systems of scripts that read, write, lock, call and fail.

import fc from 'fast-check';
import * as fx from '../../src/kernel/effects.ts';
import { Procedure } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Table } from '../../src/kernel/roles.ts';
import { DISK, job, MEMORY, put, script, stimulus, toy } from './script.ts';

export const kernelOf = (system) => new Kernel(system, { stepping: 'table', maxTableNodes: Infinity });

export const cellsOf = (kernel, world) =>
  [...kernel.keys]
    .filter((key) => !key.family.forgettable && world.get(key) !== key.initial)
    .map((key) => `${key.label}=${JSON.stringify(world.get(key))}`)
    .sort()
    .join();

export const CELL = new Table('cell', () => 0);
const procedure = (name, body) =>
  new Procedure(name, null, (store, args) => ({ type: name, value: body(store, args) ?? null }));
const read = procedure('read', (store, { from }) => store.get(CELL, from));
export const write = procedure('write', (store, { to, value }) => store.set(CELL, to, value));
/** What it writes to depends on what it read. */
export const guarded = procedure('guarded', (store, { from, to, value }) =>
  store.get(CELL, from) > 0 ? store.set(CELL, to, value) : undefined,
);
/** It is overwritten blindly, and only `consult` goes by it. */
const JOTTED = new Table('jotted', () => 0, { forgettable: true });
const jot = procedure('jot', (store, { value }) => store.set(JOTTED, 'j', value));
const consult = procedure('consult', (store, { to }) => store.set(CELL, to, store.get(JOTTED, 'j')));
export const pause = fx.setTimer('pause', 1);
export const lock = (name, slots = 1) => ({ name, slots });

const cell = fc.constantFrom('x', 'y', 'z');
const access = fc.record({ from: cell, to: cell, value: fc.integer({ min: 1, max: 2 }) });
const process = fc.constantFrom('app', 'app', 'app', 'db');
const letter = fc.tuple(fc.constantFrom(DISK.at('db'), MEMORY.at('db')), fc.constantFrom(put('p'), put('q')));
const query = fc
  .tuple(fc.constantFrom(read, write, write, guarded, jot, consult), access)
  .map((args) => fx.ask(...args));
const { body } = fc.letrec((tie) => ({
  body: fc.array(tie('block'), { minLength: 1, maxLength: 2 }).map((blocks) => blocks.flat()),
  block: fc.oneof(
    { maxDepth: 2 },
    { weight: 8, arbitrary: query.map((effect) => [effect, pause]) },
    { weight: 1, arbitrary: fc.constantFrom([pause], [fx.choose('side', ['l', 'r'])]) },
    { weight: 1, arbitrary: letter.map((args) => [fx.call(...args)]) },
    {
      weight: 2,
      arbitrary: letter.map((args) => fx.all(fx.send(...args), pause)).map((sending) => [sending, sending]),
    },
    {
      weight: 18,
      arbitrary: fc
        .tuple(fc.constantFrom(lock('L'), lock('L'), lock('M'), lock('pool', 2)), tie('body'))
        .filter(([held, inner]) => !inner.some((effect) => effect.lock?.name === held.name))
        .map(([held, inner]) => [fx.acquire(held), ...inner, fx.all(fx.release(held), pause)]),
    },
    {
      weight: 2,
      arbitrary: fc.tuple(process, tie('block'), fc.boolean()).map(([on, inner, isCall]) => {
        const helper = job('helper', on, ...inner, fx.reply({ type: 'ok' }));
        return [isCall ? fx.callHandler(helper) : fx.all(fx.cast({ ...helper, thread: 'helper' }), pause)];
      }),
    },
  ),
}));
const budget = fc.constantFrom(0, 0, 0, 0, 1);
const monitor = {
  name: 'x-is-never-ahead',
  watches: [CELL],
  changed: (store) => (store.get(CELL, 'x') > store.get(CELL, 'y') ? 'it is' : undefined),
};
export const parts = fc.record({
  threads: fc.array(fc.tuple(process, body), { minLength: 2, maxLength: 4 }),
  split: fc.constantFrom(4, 4, 2),
  budgets: fc.record({ lost_messages: budget, timeouts: budget, restarts: budget }),
  monitors: fc.constantFrom([], [], [monitor]),
});

export function systemOf({ threads, split, budgets, monitors }) {
  const requests = threads.map(([on, effects], index) => script(`t${index}`, on, ...effects, fx.all()));
  const ambientFaults = { restarts: ['app', 'db'].map((name) => stimulus(name, fx.restart(name))) };
  const phases = [requests.slice(0, split), requests.slice(split)];
  const guardOf = ({ name }) => (name === 'x' ? { process: 'app', lock: lock('L') } : undefined);
  return toy(phases, {
    budgets,
    monitors,
    ambientFaults,
    guardOf,
    mayDeadlock: true,
    restartable: budgets.restarts > 0,
  });
}

const withTwins = ({ threads, ...rest }) => ({ ...rest, threads: [threads[0], ...threads.slice(0, 2)] });

/** The first two threads are claimed to be alike, which in half of the systems they are. */
export const subjects = fc.noBias(fc.oneof(parts, parts.map(withTwins))).map((each) => {
  const kernel = kernelOf(systemOf(each));
  return { kernel, alike: [['t0', 't1']], endOf: (world) => cellsOf(kernel, world) };
});
