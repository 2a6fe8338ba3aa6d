import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import * as fx from '../../src/kernel/effects.ts';
import { Procedure } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Table } from '../../src/kernel/roles.ts';
import { AccessSets } from '../../src/search/exhaustive/access-sets.ts';
import { FutureStore } from '../../src/search/exhaustive/futures.ts';
import { ReducedSearch } from '../../src/search/exhaustive/reduced.ts';
import { choicesAlong } from '../../src/search/exhaustive/search.ts';
import { UnreducedSearch } from '../../src/search/exhaustive/unreduced.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { busy, duplicates } from '../toys/busy.ts';
import { counter, LOST_UPDATE } from '../toys/counter.ts';
import { allRuns, fingerprint } from '../toys/drive.ts';
import { DISK, job, MEMORY, put, say, script, stimulus, toy } from '../toys/script.ts';
import { workers } from '../toys/workers.ts';

const kernelOf = (system) => new Kernel(system, { stepping: 'table', maxTableNodes: Infinity });

function explore(ExhaustiveSearch, kernel, work = 1e7) {
  const seen = { ends: [], steps: new Set(), visits: 0, witnesses: new Map() };
  const search = new ExhaustiveSearch(kernel, {
    sawStep(step, path) {
      seen.steps.add(step);
      seen.visits++;
      for (const { property } of step.violations)
        if (!seen.witnesses.has(property)) seen.witnesses.set(property, path());
    },
    sawEnd: (world) => seen.ends.push(fingerprint(world)),
  });
  const complete = search.advance(work);
  return { ...seen, complete, ends: seen.ends.sort(), states: search.states.size };
}

/** Steps are memoised, so meeting the same objects means meeting each step with each set of values that it can read. */
function compare(system, work) {
  const kernel = kernelOf(system);
  const full = explore(UnreducedSearch, kernel, work);
  if (!full.complete) return undefined;
  const reduced = explore(ReducedSearch, kernel);
  expect(reduced.ends.join()).toBe(full.ends.join());
  expect([...full.steps].filter((step) => !reduced.steps.has(step)).map(({ facts }) => facts)).toEqual([]);
  expect(reduced.steps.size).toBe(full.steps.size);
  return { full, reduced };
}

const CELL = new Table('cell', () => 0);
const procedure = (name, body) =>
  new Procedure(name, null, (store, args) => ({ type: name, value: body(store, args) ?? null }));
const read = procedure('read', (store, { from }) => store.get(CELL, from));
const write = procedure('write', (store, { to, value }) => store.set(CELL, to, value));
/** What it writes to depends on what it read. */
const guarded = procedure('guarded', (store, { from, to, value }) =>
  store.get(CELL, from) > 0 ? store.set(CELL, to, value) : undefined,
);
const pause = fx.setTimer('pause', 1);
const lock = (name, slots = 1) => ({ name, slots });

describe('counts that can be worked out on paper', () => {
  it.each([
    [2, 2, 6],
    [2, 4, 70],
    [3, 2, 90],
  ])('%i independent workers of %i steps have %i runs, and one is enough', (count, steps, runs) => {
    expect(allRuns(kernelOf(workers(count, steps)))).toHaveLength(runs);
    const { full, reduced } = compare(workers(count, steps));
    expect(full.states).toBe((steps + 1) ** count + 2);
    // The three that are at rest: before the requests, after them, and finished.
    expect([reduced.states, reduced.ends.length]).toEqual([3, 1]);
  });

  it('takes each independent step once', () => {
    const names = [...'abcd'];
    const { full, reduced } = compare(toy([names.map((name) => script(name, name, pause, pause, say('end')))]));
    // Two steps of each thread have a fact, and the other three threads can be in 4 x 4 x 4 places.
    expect([full.visits, reduced.visits]).toEqual([8 * 4 ** 3, 8]);
  });

  it.each([
    [2, 2, 5],
    [3, 6, 16],
    [4, 24, 65],
  ])('%i appends to one list end in %i ways, through %i prefixes', (count, ends, prefixes) => {
    const names = [...'abcd'].slice(0, count);
    const { full, reduced } = compare(toy([names.map((name) => stimulus(name, fx.send(DISK.at('db'), put(name))))]));
    expect([reduced.ends.length, full.states]).toEqual([ends, 1 + prefixes + ends]);
  });

  it('loses none, one or two of three messages in 6 + 6 + 3 ways', () => {
    const sends = fx.all(...[...'xyz'].map((text) => fx.send(DISK.at('db'), put(text))));
    expect(compare(toy([[script('a', 'app', sends)]], { budgets: { lost_messages: 2 } })).reduced.ends).toHaveLength(
      15,
    );
  });

  it('ends two threads that take two locks in opposite orders either finished or deadlocked', () => {
    const taking = (name, ...locks) => script(name, 'app', ...locks.map((each) => fx.acquire(lock(each))), fx.all());
    expect(
      compare(toy([[taking('a', 'L', 'M'), taking('b', 'M', 'L')]], { mayDeadlock: true })).reduced.ends,
    ).toHaveLength(2);
  });
});

describe('the reduced search', () => {
  it('finds a lost update, with a schedule that replays, and none under a lock', () => {
    const kernel = kernelOf(counter({ adders: 3, noise: 2 }));
    const choices = choicesAlong(kernel, explore(ReducedSearch, kernel).witnesses.get(LOST_UPDATE));
    expect(play(kernel, new Follower(kernel, choices)).findings).toMatchObject([{ property: LOST_UPDATE }]);
    expect(compare(counter({ adders: 3, locked: true })).reduced.witnesses.size).toBe(0);
  });

  it('finds the same on steps that an earlier search has tagged', () => {
    const kernel = kernelOf(counter({ adders: 3 }));
    const { ends, states } = explore(ReducedSearch, kernel);
    expect(explore(ReducedSearch, kernel)).toMatchObject({ ends, states });
  });

  it('misses nothing among equal messages, or with every kind of fault', () => {
    expect(compare(duplicates()).reduced.ends).toHaveLength(6);
    const { phases, ...rest } = busy();
    expect(compare({ ...rest, phases: [phases[0].slice(2)] }).reduced.ends.length).toBeGreaterThan(10);
  });

  // Each thread starts the next, so the reader meets the waiter only once that is queued, where no enabled item shows it.
  const starting = (name, ...effects) => fx.cast({ ...job(name, 'app', pause, ...effects, fx.all()), thread: name });
  const copy = (from, to) => fx.ask(guarded, { from, to, value: 1 });
  const set = (to, value) => fx.ask(write, { to, value });
  const reader = starting('reader', copy('x', 'saw'));
  const waiter = (name) =>
    starting('waiter', copy('held', 'waited'), fx.all(reader, fx.acquire(lock(name))), set('x', 1));

  it.each([
    ['a holder', waiter('L')],
    [
      'a holder that itself waits',
      starting('middle', fx.acquire(lock('M')), fx.all(waiter('M'), fx.acquire(lock('L')))),
    ],
  ])('lets a waiter behind %s overtake a step that needs no lock', (_name, others) => {
    const holding = [fx.acquire(lock('L')), set('held', 1), fx.all(others, pause), set('held', 0), fx.all()];
    // The waiter waited or did not, and the reader saw its write or did not.
    expect(compare(toy([[script('holder', 'app', ...holding)]])).reduced.ends).toHaveLength(4);
  });

  it('credits a step with the waiter that it queues, when the same step takes the lock', () => {
    const second = fx.cast({ ...job('second', 'app', fx.acquire(lock('L')), set('x', 1), fx.all()), thread: 'second' });
    const first = script('first', 'app', fx.all(second, fx.acquire(lock('L'))), fx.all());
    expect(compare(toy([[first, script('reader', 'app', copy('x', 'saw'), fx.all())]])).reduced.ends).toHaveLength(2);
  });
});

describe('on generated systems', () => {
  const cell = fc.constantFrom('x', 'y', 'z');
  const access = fc.record({ from: cell, to: cell, value: fc.integer({ min: 1, max: 2 }) });
  const process = fc.constantFrom('app', 'app', 'app', 'db');
  const letter = fc.tuple(fc.constantFrom(DISK.at('db'), MEMORY.at('db')), fc.constantFrom(put('p'), put('q')));
  const query = fc.tuple(fc.constantFrom(read, write, write, guarded), access).map((args) => fx.ask(...args));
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
  const parts = fc.record({
    threads: fc.array(fc.tuple(process, body), { minLength: 2, maxLength: 4 }),
    split: fc.constantFrom(4, 4, 2),
    budgets: fc.record({ lost_messages: budget, timeouts: budget, restarts: budget }),
    monitors: fc.constantFrom([], [], [monitor]),
  });

  function systemOf({ threads, split, budgets, monitors }) {
    const requests = threads.map(([on, effects], index) => script(`t${index}`, on, ...effects, fx.all()));
    const ambientFaults = { restarts: ['app', 'db'].map((name) => stimulus(name, fx.restart(name))) };
    const phases = [requests.slice(0, split), requests.slice(split)];
    return toy(phases, { budgets, monitors, ambientFaults, mayDeadlock: true, restartable: budgets.restarts > 0 });
  }

  it('meets the same final states and the same steps as the unreduced search', () => {
    const met = { compared: 0, queued: 0, violated: 0 };
    const agrees = fc.property(fc.noBias(parts), (each) => {
      const { reduced } = compare(systemOf(each), 60_000) ?? {};
      if (!reduced) return;
      met.compared++;
      if ([...reduced.steps].some(({ queued }) => queued.length > 0)) met.queued++;
      if (reduced.witnesses.size > 0) met.violated++;
    });
    fc.assert(agrees, { seed: 1, numRuns: 200, endOnFailure: true });
    expect(met.compared).toBeGreaterThan(80);
    expect(met.queued).toBeGreaterThan(30);
    expect(met.violated).toBeGreaterThan(5);
  });
});

describe('with equal items in flight', () => {
  function add(store, { from, to }) {
    if (to) store.set(CELL, to, store.get(CELL, to) + 1 + (from ? store.get(CELL, from) : 0));
  }
  const notice = new Procedure('notice', 'db', add);
  const act = new Procedure('act', 'app', (store, args) => {
    add(store, args);
    if (args.tells) store.emit(fx.perform(notice, args.tells));
    if (args.next) store.emit(fx.perform(relay, args.next));
  });
  const relay = new Procedure('relay', 'db', (store, args) => void store.emit(fx.perform(act, args)));

  it('lets a notice overtake the step that sends its duplicate', () => {
    const tells = { from: 'x', to: 'y' };
    const request = stimulus('a', fx.perform(act, { tells, next: { to: 'x', tells } }));
    expect(compare(toy([[request]])).reduced.ends).toHaveLength(2);
  });

  // The second request touches nothing, so only the future of its notice tells that it may have to go first.
  it.each([
    [{ to: 'y' }, { from: 'y', to: 'x' }, { from: 'x', to: 'x' }],
    [{ from: 'y', to: 'y' }, { from: 'z', to: 'y' }, { to: 'z' }],
  ])('credits a step with the notice %j, although its duplicate was there first', (tells, first, third) => {
    const requests = [{ ...first, tells }, { tells }, third].map((args, index) => ({
      ...stimulus(`r${index}`, fx.perform(act, args)),
      thread: 'one',
    }));
    expect(compare(toy([requests])).reduced.ends.length).toBeGreaterThan(2);
  });
});

describe('what a proof rests on', () => {
  const searching = (kernel) => () => explore(ReducedSearch, kernel);
  const bouncing = (next) => {
    const ping = new Procedure('ping', 'app', (store, count) => void store.emit(fx.perform(pong, next(count))));
    const pong = new Procedure('pong', 'db', (store, count) => void store.emit(fx.perform(ping, count)));
    return kernelOf(toy([[stimulus('a', fx.perform(ping, 0))]]));
  };

  it('refuses a run that goes round', () => {
    expect(searching(bouncing((count) => (count + 1) % 50))).toThrow('a run can go round for ever');
  });

  it('refuses a run that never ends', () => {
    const observer = { sawStep() {}, sawEnd() {} };
    const search = new ReducedSearch(
      bouncing((count) => count + 1),
      observer,
      300,
    );
    expect(() => search.advance(1000)).toThrow('a run passed the limit of 300 steps');
  });

  it.each([
    { stepping: 'direct', maxTableNodes: Infinity },
    { stepping: 'auto', maxTableNodes: Infinity },
    { stepping: 'table' },
  ])('refuses a kernel whose table may not last: $stepping', (options) => {
    for (const Search of [ReducedSearch, UnreducedSearch])
      expect(() => explore(Search, new Kernel(workers(2, 2), options))).toThrow('may clear or drop');
  });

  it.each([
    [[], 'which nobody holds'],
    [['ghost'], 'thread "ghost" holds up a grant'],
  ])('refuses a lock whose holders are %j', (holders, reason) => {
    const kernel = kernelOf(counter({ adders: 3, locked: true }));
    kernel.holdersBefore = () => holders;
    expect(searching(kernel)).toThrow(reason);
  });

  it('refuses a handler that waits twice for one lock', () => {
    const twice = fx.all(fx.acquire(lock('L')), fx.acquire(lock('L')));
    const system = toy([[script('a', 'app', fx.acquire(lock('L')), twice, fx.all())]], { mayDeadlock: true });
    expect(searching(kernelOf(system))).toThrow('waits twice for "L"');
  });

  it('refuses an item that no step sent', () => {
    const kernel = kernelOf(workers(2, 2));
    const due = kernel.due.bind(kernel);
    kernel.due = (world) => [...due(world), ...world.pending.slice(0, 1).map((item) => ({ ...item }))];
    expect(searching(kernel)).toThrow('no step sent it');
  });

  it('refuses a write that is not among the reads', () => {
    expect(() => new AccessSets().of({ reads: [{ id: 1 }], writes: [{ id: 33 }] })).toThrow('did not read');
  });

  it('recalls the futures of a state in any order of its items, and refuses other items', () => {
    const [store, world] = [new FutureStore(), { fingerprintHigh: 1, fingerprintLow: 2 }];
    const recall = (...items) => {
      const frame = { items, futures: [], count: items.length };
      store.recall(world, frame);
      return frame.futures;
    };
    store.remember(world, { items: ['a', 'b'], futures: [7, 8], count: 2 });
    expect(recall('b', 'a')).toEqual([8, 7]);
    const other = { fingerprintHigh: 3, fingerprintLow: 4 };
    store.remember(other, { items: ['b', 'a'], futures: [5, 6], count: 2 });
    const frame = { items: ['a', 'b'], futures: [], count: 2 };
    expect([store.recall(other, frame), frame.futures]).toEqual([true, [6, 5]]);
    for (const items of [['a'], ['a', 'c'], ['a', 'b', 'b']]) expect(() => recall(...items)).toThrow('other items');
  });
});
