import { describe, expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { all, call } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { play } from '../../src/search/play.ts';
import { mix, STRATEGIES } from '../../src/search/portfolio.ts';
import { choicesOf, record } from '../../src/search/record.ts';
import { Sampler } from '../../src/search/sampler.ts';
import { Lesson } from '../../src/search/strategies/pairs/lesson.ts';
import { Orders } from '../../src/search/strategies/pairs/orders.ts';
import { Reversing } from '../../src/search/strategies/pairs/reversing.ts';
import { uniform } from '../../src/search/strategies/uniform.ts';
import { busy } from '../toys/busy.ts';
import { counter } from '../toys/counter.ts';
import { DISK, put, script, toy } from '../toys/script.ts';
import { workers } from '../toys/workers.ts';

const targetOf = (system, options = {}, steps = 20) => ({
  kernel: new Kernel(system, options),
  phaseSteps: [steps],
  latencies: {},
});
const runOf = (target, strategy, run, seed = 1) => record(target.kernel, new Sampler(target, strategy, seed, run));
const textOf = ({ entries }) => JSON.stringify(choicesOf(entries));
const upTo = (length) => Array.from({ length }, (_, index) => index);

/** Puts `a0`, `a1` and so on, one after another. */
const writer = (name, puts, disk = 'db') =>
  script(name, name, ...upTo(puts).map((index) => call(DISK.at(disk), put(name + index))), all());
const putsOf = ({ entries }) =>
  entries.flatMap(({ move }) => (move.pending.what === 'put' ? move.option.message.event.text : [])).join(' ');
const inTurn = (threads) => () => ({
  choose: ({ pending }) => threads.flatMap((name) => pending.filter(({ thread }) => thread === name))[0],
});

function taught(target, ...strategies) {
  const orders = new Orders();
  const learn = (turns, steps) => orders.learn(turns, steps);
  const runs = strategies.map((strategy, run) => runOf(target, (random) => new Lesson(strategy(random), learn), run));
  return { orders, runs };
}
const threadsOf = ({ turns, first, second }) => `${turns[second].thread} before ${turns[first].thread}`;

describe('the orders that were seen', () => {
  it.each([
    ['threads that share nothing', workers(2, 3)],
    ['writes to different keys', toy([[writer('a', 2), writer('b', 2, 'other')]])],
    ['steps of one thread', toy([[writer('a', 3)]])],
    ['steps on either side of a rest', toy([[writer('a', 1)], [writer('b', 1)]])],
  ])('offer no reversal of %s', (_, system) => {
    const { orders } = taught(targetOf(system), uniform);
    expect([orders.attempt(new Random(1, 0)), orders.draw(new Random(1, 0))]).toEqual([undefined, undefined]);
  });

  it('put first the pair that has had only one order', () => {
    const system = toy([[writer('a', 1), writer('b', 1), writer('c', 1, 'other'), writer('d', 1, 'other')]]);
    for (const seed of upTo(10)) {
      const { orders } = taught(
        targetOf(system),
        inTurn([...'abcd']),
        inTurn([...'bacd']),
        inTurn([...'abcd']),
        inTurn([...'bacd']),
      );
      expect(threadsOf(orders.attempt(new Random(seed, 0)))).toBe('d before c');
    }
  });

  it('go on to another pair after an attempt, even if no run follows it', () => {
    const system = toy([[writer('a', 1), writer('b', 1), writer('c', 1, 'other'), writer('d', 1, 'other')]]);
    const { orders } = taught(targetOf(system), inTurn([...'abcd']));
    const random = new Random(1, 0);
    expect(
      upTo(2)
        .map(() => threadsOf(orders.attempt(random)))
        .sort(),
    ).toEqual(['b before a', 'd before c']);
  });
});

describe('a reversal', () => {
  const reversed = (target, reversal, run) =>
    runOf(target, (random) => new Reversing(random, target.kernel, reversal), run);

  it('holds the first step until the second, which may be one of several of its name', () => {
    const target = targetOf(toy([[writer('a', 3), writer('b', 3)]]));
    const { orders } = taught(target, inTurn(['a', 'b']));
    const { turns, quiet } = orders.draw(new Random(1, 0));
    const puts = upTo(turns.length).filter((index) => turns[index].what === 'put');
    for (const run of upTo(20))
      expect(putsOf(reversed(target, { turns, quiet, first: puts[2], second: puts[4] }, run))).toMatch(/^a0 a1 b0 b1 /);
  });

  it('repeats the options and faults before its pair', () => {
    const target = targetOf(busy());
    const repeated = upTo(60).flatMap((run) => {
      let turns = [];
      const original = runOf(
        target,
        (random) =>
          new Lesson(uniform(random), (seen) => {
            turns = seen;
          }),
        run,
      );
      const first = turns.length - 1;
      const again = reversed(target, { turns, first, second: first, quiet: new Set() }, run + 1);
      expect(choicesOf(again.entries).slice(0, first)).toEqual(choicesOf(original.entries).slice(0, first));
      return choicesOf(again.entries).flatMap(({ fault }) => fault ?? []);
    });
    expect(new Set(repeated)).toEqual(new Set(Object.keys(busy().budgets)));
  });

  it('lets the held thread go if the other waits for its lock', () => {
    const target = targetOf(counter({ locked: true }));
    const { orders } = taught(target, inTurn(['add0', 'add1']));
    for (const run of upTo(30)) {
      const { world, findings } = reversed(target, orders.draw(new Random(1, run)), run);
      expect([world.finished, findings]).toEqual([true, []]);
    }
  });
});

describe.each(['pairs', 'portfolio'])('%s', (name) => {
  const strategy = STRATEGIES[name];
  /** At this size the lessons end after 150 runs. */
  const target = (system = busy(), options = {}) => targetOf(system, options, 399);
  const RUNS = upTo(200);
  const textsOf = (own, runs = RUNS) => runs.map((run) => textOf(runOf(own, strategy, run)));

  it('makes the same runs in a shard, backwards, and without the table', () => {
    const texts = textsOf(target());
    const isOwn = (run) => run % 7 === 3;
    expect(textsOf(target(), RUNS.filter(isOwn))).toEqual(texts.filter((_, run) => isOwn(run)));
    expect(textsOf(target(), RUNS.toReversed()).toReversed()).toEqual(texts);
    expect(textsOf(target(busy(), { stepping: 'direct' }))).toEqual(texts);
  });

  it('makes the same runs after some were cut short, made twice, or made with another seed', () => {
    const own = target();
    const texts = RUNS.map((run) => {
      const [cut, twin] = upTo(2).map(() => new Sampler(own, strategy, 1, run));
      play(own.kernel, cut, { pauseAt: 3 });
      const text = run % 2 === 0 ? textOf(runOf(own, strategy, run)) : undefined;
      const twinText = textOf(record(own.kernel, twin));
      if (run === 20) runOf(own, strategy, 5, 2);
      return text ?? twinText;
    });
    expect(texts).toEqual(textsOf(target()));
  });

  it('makes the same runs whichever properties are checked', () => {
    const system = counter({ adders: 3 });
    expect(textsOf(target({ ...system, monitors: [] }))).toEqual(textsOf(target(system)));
  });

  it('tries every place for one write among twenty in fewer runs than the mix', () => {
    const runsToCover = (own, seed) => {
      const system = targetOf(toy([[writer('a', 20), writer('b', 1)]]), {}, 45);
      const seen = new Set();
      let run = 0;
      while (seen.size < 21) seen.add(putsOf(runOf(system, own, run++, seed)));
      return run;
    };
    for (const seed of upTo(3)) expect(runsToCover(strategy, seed)).toBeLessThan(runsToCover(mix, seed) / 2);
  });
});

it('leaves a large model to the mix in the portfolio', () => {
  const target = targetOf(busy(), {}, 1000);
  for (const run of upTo(20))
    expect(textOf(runOf(target, STRATEGIES.portfolio, run))).toBe(textOf(runOf(target, mix, run)));
});

it('learns from the start of a very long run', () => {
  const target = targetOf(toy([[writer('a', 600), writer('b', 600)]]), { stepping: 'direct' }, 30_000);
  const [first, second] = upTo(2).map((run) => putsOf(runOf(target, STRATEGIES.pairs, run)));
  expect(second).not.toBe(first);
  expect(putsOf(runOf(targetOf(target.kernel.system, { stepping: 'direct' }, 30_000), STRATEGIES.pairs, 1))).toBe(
    second,
  );
});
