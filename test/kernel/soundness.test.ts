// Each of these mistakes in a model would otherwise end a search as complete, with nothing violated.
import { describe, expect, it } from 'vitest';
import { createMachine, emit } from 'xstate';
import { acquire, all, ask, call, callHandler, drive, Procedure, perform, send } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Resident, Table } from '../../src/kernel/roles.ts';
import { allRuns } from '../toys/drive.ts';
import { DISK, job, put, script, stimulus, toy } from '../toys/script.ts';

const explore = (requests, more = {}) => allRuns(new Kernel(toy([requests], more), { stepping: 'table' }));

describe('state that is not plain JSON', () => {
  const CELL = new Table('cell', () => ({ pins: {} }));
  const write = new Procedure('write', null, (store, make) => store.set(CELL, 'x', { pins: MAKERS[make]() }));
  const MAKERS = {
    Set: () => new Set([0]),
    Map: () => new Map([[0, 1]]),
    NaN: () => Number.NaN,
    Infinity: () => Infinity,
    Date: () => new Date(0),
    'class instance': () => new (class Pins {})(),
    'typed array': () => new Uint8Array(1),
    function: () => () => 0,
    'own toJSON': () => ({ toJSON: () => 0 }),
    'hole in a list': () => [undefined],
    'nested Set': () => [{ free: new Set() }],
  };

  // The cell starts with the very text that a Set or Map is written as.
  it.each(Object.keys(MAKERS))('is refused in a record: %s', (make) => {
    expect(() => explore([stimulus('a', perform(write, make))])).toThrow(/^cell\(x\)\.pins\S* is not plain JSON/);
  });

  it("is refused in a message, and in an actor's context", () => {
    expect(() => explore([script('a', 'app', send(DISK.at('db'), put(new Set())))])).toThrow(/text is not plain JSON/);
    const HOLDER = new Resident('holder', { durable: true });
    const holder = createMachine({
      context: { pins: new Set() },
      initial: 'a',
      states: { a: { on: { go: 'b' } }, b: {} },
    });
    const machines = new Map([[HOLDER, holder]]);
    expect(() => explore([stimulus('a', send(HOLDER.at('p'), { type: 'go' }))], { machines })).toThrow(
      'p/holder(p).pins is not plain JSON: Set(0) {}',
    );
  });
});

describe('a caller that would wait for ever', () => {
  it.each([
    ['a resident that ignores the event', call(DISK.at('db'), { type: 'shred' }), 'db/disk gave no answer to "shred"'],
    ['a handler that ends', callHandler(job('j', 'db', all())), 'db/script(j) gave no answer to its call'],
    ['a procedure', ask(new Procedure('mute', 'db', () => undefined), null), 'mute gave no answer to its call'],
  ])('is reported, with %s', (_, effect, cause) => {
    expect(() => explore([script('a', 'app', effect, all())])).toThrow(
      `${cause}, so app/script(a) would wait for ever`,
    );
  });

  it('is reported at rest, if it asked nobody or is in a deadlock', () => {
    expect(() => explore([script('a', 'app', all(), all())])).toThrow('these still wait: app/script(a)');
    const taking = (name, ...locks) =>
      script(name, 'p', ...locks.map((each) => acquire({ name: each, slots: 1 })), all());
    expect(() => explore([taking('a', 'L', 'M'), taking('b', 'M', 'L')])).toThrow(
      'still wait: p/script(a), p/script(b)',
    );
  });
});

it('reports a resident that is found at rest in a state in which it waits', () => {
  const DESK = new Resident('desk', { durable: true, waitsIn: ['holding'] });
  const states = { idle: { on: { take: 'holding' } }, holding: { on: { give: 'idle' } } };
  const machines = new Map([[DESK, createMachine({ initial: 'idle', states })]]);
  const telling = (...types) => [stimulus('a', all(...types.map((type) => send(DESK.at('p'), { type }))))];
  expect(explore(telling('take', 'give'), { machines })).toHaveLength(1);
  expect(() => explore(telling('take'), { machines })).toThrow('these still wait: p/desk(p)');
});

it.each(['its initial value', 'a written value'])('notices that %s was changed in place', (which) => {
  const PINS = new Table('pins', () => []);
  const renew = new Procedure('renew', null, (store) => store.set(PINS, 'h', [9]));
  const pin = new Procedure('pin', null, (store) => void store.get(PINS, 'h').push(0));
  const first = which === 'a written value' ? [[stimulus('a', perform(renew, null))]] : [];
  const kernel = new Kernel(toy([...first, [stimulus('b', perform(pin, null))]]), { stepping: 'table' });
  kernel.requireUnchanged();
  allRuns(kernel);
  expect(() => kernel.requireUnchanged()).toThrow('pins(h) was changed in place');
});

it('refuses a monitor that would never run, and a fault that could never strike', () => {
  expect(() => explore([], { monitors: [{ name: 'm', changed: () => 'broken' }] })).toThrow('needs both "watches" and');
  const failures = [{ label: 'fail', budget: 'spawn_failure', event: put('y') }];
  const spawn = drive({ device: DISK.at('p'), channel: '', done: put('x'), failures });
  expect(() => explore([script('a', 'p', spawn, all())], { budgets: { spawn_failures: 1 } })).toThrow(
    'there is no budget "spawn_failure"',
  );
});

it('lets only a handler take a lock', () => {
  const KEEPER = new Resident('keeper', { durable: true });
  const grab = { actions: emit(acquire({ name: 'L', slots: 1 })) };
  const machines = new Map([[KEEPER, createMachine({ initial: 'idle', states: { idle: { on: { grab } } } })]]);
  expect(() => explore([stimulus('a', send(KEEPER.at('p'), { type: 'grab' }))], { machines })).toThrow(
    'only a handler may take the lock "L"',
  );
});
