import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createMachine, emit } from 'xstate';
import * as fx from '../../src/kernel/effects.ts';
import { Procedure } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Resident } from '../../src/kernel/roles.ts';
import { ReducedSearch } from '../../src/search/exhaustive/reduced.ts';
import { choicesAlong } from '../../src/search/exhaustive/search.ts';
import { UnreducedSearch } from '../../src/search/exhaustive/unreduced.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { busy, duplicates } from '../toys/busy.ts';
import { counter, LOST_UPDATE } from '../toys/counter.ts';
import { allRuns } from '../toys/drive.ts';
import { CELL, cellsOf, guarded, kernelOf, lock, parts, pause, subjects, systemOf, write } from '../toys/generated.ts';
import { DISK, job, put, say, script, stimulus, toy } from '../toys/script.ts';
import { workers } from '../toys/workers.ts';
import * as searches from './reductions.ts';

function explore(ExhaustiveSearch, kernel, work = 1e7) {
  const seen = { ends: [], steps: new Set(), visits: 0, witnesses: new Map() };
  const search = new ExhaustiveSearch(kernel, {
    sawStep(step, path) {
      seen.steps.add(step);
      seen.visits++;
      for (const { property } of step.violations)
        if (!seen.witnesses.has(property)) seen.witnesses.set(property, path());
    },
    sawEnd: (world) => seen.ends.push(cellsOf(kernel, world)),
    awaits: () => true,
  });
  const complete = search.advance(work);
  return { ...seen, complete, ends: seen.ends.sort(), states: search.states };
}

const deedsOf = ({ steps }) =>
  new Set([...steps].map(({ facts, violations, values }) => JSON.stringify([facts, violations, values])));

function compare(system, work) {
  const kernel = kernelOf(system);
  const full = explore(UnreducedSearch, kernel, work);
  if (!full.complete) return undefined;
  const reduced = explore(ReducedSearch, kernel);
  expect(reduced.ends.join('\n')).toBe(full.ends.join('\n'));
  expect(deedsOf(reduced)).toEqual(deedsOf(full));
  return { full, reduced };
}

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

  it('finds the same on steps that an earlier search has met', () => {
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

describe('the further reductions', () => {
  function expectAllAgree(system, alike) {
    const kernel = kernelOf(system);
    const subject = { kernel, alike, endOf: (world) => cellsOf(kernel, world) };
    const { found } = searches.unreduced(subject, Infinity);
    for (const [name, search] of Object.entries(searches.REDUCTIONS))
      expect(search(searches.INTACT, subject).found, name).toEqual(found);
  }

  it('let a waiter in where one step releases a lock and asks for it again', () => {
    const [take, set] = [fx.acquire(lock('L')), (value) => fx.ask(write, { to: 'x', value })];
    const again = fx.all(fx.release(lock('L')), take);
    const holder = script('holder', 'app', pause, take, set(1), pause, again, set(0), pause, fx.all());
    const reader = script('reader', 'app', pause, take, fx.ask(guarded, { from: 'x', to: 'saw', value: 1 }), fx.all());
    expectAllAgree(toy([[holder, reader]]), []);
  });
});

describe('on generated systems', () => {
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

  it('ends alike with each further reduction and split, and some locks must queue while others need not', () => {
    const met = { compared: 0, refuted: 0, putOff: 0 };
    const agrees = fc.property(subjects, (subject) => {
      const full = searches.unreduced(subject, 30_000);
      if (!full) return;
      met.compared++;
      for (const [name, search] of Object.entries(searches.REDUCTIONS)) {
        const { found, refuted, putOff } = search(searches.INTACT, subject);
        expect(found, name).toEqual(full.found);
        met.refuted += refuted.some((each) => 'lock' in each);
        met.putOff += putOff.length > 0;
      }
    });
    fc.assert(agrees, { seed: 2, numRuns: 25, endOnFailure: true });
    expect(Math.min(met.compared, met.refuted, met.putOff)).toBeGreaterThan(2);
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
      { maxSteps: 300 },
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
    expect(searching(kernelOf(system))).toThrow('waits for two things at once');
  });

  it('refuses a forgettable actor that changes anything else', () => {
    const LEAKY = new Resident('leaky', { durable: true, forgets: 'texts' });
    const leak = new Procedure('leak', null, (store) => void store.set(CELL, 'x', 1));
    const machine = createMachine({
      initial: 'open',
      states: { open: {} },
      on: { put: { actions: emit(fx.perform(leak, null)) } },
    });
    const system = toy([[script('a', 'app', fx.send(LEAKY.at('db'), put('p')))]], {
      machines: new Map([[LEAKY, machine]]),
    });
    const search = new ReducedSearch(kernelOf(system), { sawStep() {}, sawEnd() {} }, { forOutcomesOnly: true });
    expect(() => search.advance(1000)).toThrow('is forgettable, but changes more than itself');
  });
});
