import { describe, expect, it } from 'vitest';
import { all, call, setTimer } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Follower } from '../../src/search/follow.ts';
import { play, StepLimitError } from '../../src/search/play.ts';
import { STRATEGIES } from '../../src/search/portfolio.ts';
import { choicesOf, record } from '../../src/search/record.ts';
import { Sampler } from '../../src/search/sampler.ts';
import { busy } from '../toys/busy.ts';
import { counter } from '../toys/counter.ts';
import { sampled } from '../toys/drive.ts';
import { DISK, put, script, toy } from '../toys/script.ts';
import { workers } from '../toys/workers.ts';

function runsOf(system, strategy, length, seed = 1) {
  const kernel = new Kernel(system);
  return Array.from({ length }, (_, run) => sampled(kernel, strategy, seed, run));
}
const textOf = ({ entries }) => JSON.stringify(choicesOf(entries));

describe.each(Object.keys(STRATEGIES))('%s', (strategy) => {
  it('makes a run from its seed and number alone', () => {
    const alone = textOf(sampled(new Kernel(busy()), strategy, 1, 9));
    expect(textOf(runsOf(busy(), strategy, 10)[9])).toBe(alone);
    expect(textOf(runsOf(busy(), strategy, 10, 2)[9])).not.toBe(alone);
  });

  it('finds the lost update, and none under the lock', () => {
    const finds = (locked) => runsOf(counter({ locked }), strategy, 50).some(({ findings }) => findings.length > 0);
    expect([finds(false), finds(true)]).toEqual([true, false]);
  });

  it('takes each item of a crowd once, in an order that the seed decides', () => {
    const [first, second] = runsOf(workers(400, 3), strategy, 2);
    const sorted = ({ entries }) =>
      choicesOf(entries)
        .map((choice) => JSON.stringify(choice))
        .sort();
    expect(first.world.finished).toBe(true);
    expect(sorted(first)).toEqual(sorted(second));
    expect(textOf(runsOf(workers(400, 3), strategy, 1)[0])).toBe(textOf(first));
  });

  it('spends each budget in full and never more', () => {
    const runs = runsOf(busy(), strategy, 150);
    for (const [budget, limit] of Object.entries(busy().budgets)) {
      const spent = runs.map(({ entries }) => entries.filter(({ choice }) => choice.fault === budget).length);
      expect([Math.min(...spent), Math.max(...spent)]).toEqual([0, limit]);
    }
  });
});

it.each(['random', 'pct', 'portfolio'])('%s reaches all 20 runs of two workers of three steps', (strategy) => {
  expect(new Set(runsOf(workers(2, 3), strategy, 3000).map(textOf)).size).toBe(20);
});

it.each(['pct', 'bursts', 'stall'])('%s lets some threads of a crowd end before others begin', (strategy) => {
  const target = { kernel: new Kernel(workers(400, 3)), phaseSteps: [6000], latencies: {} };
  const runsAhead = (run) => {
    const { entries } = record(target.kernel, new Sampler(target, STRATEGIES[strategy], 1, run));
    return new Set(entries.slice(1, 101).map(({ choice }) => choice.thread)).size < 60;
  };
  expect([...Array(8).keys()].some(runsAhead)).toBe(true);
});

describe('the latency clock', () => {
  function timeline(kernel, rpc, run = 0) {
    const sampler = new Sampler({ kernel, phaseSteps: [], latencies: { rpc } }, STRATEGIES.latency, 1, run);
    const times = [];
    const saw = (move, step, world) => {
      sampler.saw(move, step, world);
      times.push([move.pending.what, sampler.ordering.nowMs]);
    };
    play(kernel, { next: (world) => sampler.next(world), saw });
    return times;
  }

  it('adds up delays and latencies, earliest first and across phases', () => {
    const slow = script('a', 'app', setTimer('long', 100), all());
    const quick = script('b', 'app', call(DISK.at('db'), put('x')), setTimer('short', 5), all());
    const kernel = new Kernel(toy([[slow, quick], [script('c', 'app', all())]]));
    expect(timeline(kernel, { minMs: 10, meanMs: 10 }).map((entry) => entry.join('@'))).toEqual(
      'rest 0@0,a@10,b@10,put@20,stored@30,short@35,long@110,rest 1@110,c@120,rest 2@120'.split(','),
    );
  });

  it('draws latencies with the given floor and mean', () => {
    const kernel = new Kernel(workers(1, 1));
    const draws = Array.from({ length: 4000 }, (_, run) => timeline(kernel, { minMs: 4, meanMs: 10 }, run)[1][1]);
    expect(Math.min(...draws)).toBeGreaterThan(4);
    expect(draws.reduce((sum, draw) => sum + draw) / draws.length).toBeCloseTo(10, 0);
  });

  it('never runs backwards, faults included', () => {
    const kernel = new Kernel(busy());
    for (let run = 0; run < 50; run++) {
      const times = timeline(kernel, { minMs: 1, meanMs: 5 }, run).map(([, atMs]) => atMs);
      expect(times).toEqual(times.toSorted((a, b) => a - b));
    }
  });
});

it('stops a run that passes its step limit', () => {
  const kernel = new Kernel(workers(1, 3));
  expect(play(kernel, new Follower(kernel, []), { maxSteps: 5 }).steps).toBe(5);
  expect(() => play(kernel, new Follower(kernel, []), { maxSteps: 4 })).toThrow(StepLimitError);
});
