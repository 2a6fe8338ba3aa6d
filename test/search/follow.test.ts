import { expect, it } from 'vitest';
import { Kernel } from '../../src/kernel/kernel.ts';
import { Follower } from '../../src/search/follow.ts';
import { choicesOf, record } from '../../src/search/record.ts';
import { busy, duplicates } from '../toys/busy.ts';
import { counter, LOST_UPDATE } from '../toys/counter.ts';
import { fingerprint, sampled } from '../toys/drive.ts';

function follow(system, choices, options) {
  const kernel = new Kernel(system);
  const follower = new Follower(kernel, choices, options);
  const recording = record(kernel, follower);
  return { ...recording, choices: choicesOf(recording.entries), difference: follower.firstDifference };
}

function racy(system) {
  const kernel = new Kernel(system);
  const runs = Array.from({ length: 20 }, (_, run) => sampled(kernel, 'random', 1, run));
  return choicesOf(runs.find(({ findings }) => findings.length > 0).entries);
}

it.each([busy, duplicates])('replays %o exactly on a new kernel', (system) => {
  const kernel = new Kernel(system());
  for (let run = 0; run < 40; run++) {
    const { entries, world } = sampled(kernel, 'portfolio', 3, run);
    const replay = follow(system(), choicesOf(entries));
    expect([replay.choices, replay.difference]).toEqual([choicesOf(entries), undefined]);
    expect(fingerprint(replay.world)).toBe(fingerprint(world));
  }
});

it('stops where the choices end, unless it is to finish', () => {
  const start = racy(counter()).slice(0, 4);
  expect(follow(counter(), start, { finish: false })).toMatchObject({ steps: 4, world: { finished: false } });
  expect(follow(counter(), start)).toMatchObject({ steps: 12, world: { finished: true } });
});

it('passes over threads that are gone', () => {
  const choices = racy(counter({ noise: 2 }));
  const isNoise = ({ thread }) => thread.startsWith('noise');
  const replay = follow(counter(), choices);
  expect(replay.choices).toEqual(choices.filter((choice) => !isNoise(choice)));
  expect(replay.difference).toBe(choices.findIndex(isNoise));
});

it('keeps the race when threads are added', () => {
  const replay = follow(counter({ noise: 2 }), racy(counter()));
  expect(replay).toMatchObject({ steps: 18, findings: [{ property: LOST_UPDATE }] });
});

it('takes the new steps of a fixed system, where the race is gone', () => {
  const choices = racy(counter());
  const replay = follow(counter({ locked: true }), choices);
  expect(replay).toMatchObject({ steps: 14, findings: [], world: { finished: true } });
  expect(replay.difference).toBe(choices.findIndex(({ what }) => what === 'read'));
});

it('leaves out faults that have no budget any more', () => {
  const choices = choicesOf(
    Array.from({ length: 20 }, (_, run) => sampled(new Kernel(busy()), 'random', 1, run).entries).find((entries) =>
      entries.some(({ choice }) => choice.fault === 'lost_messages'),
    ),
  );
  const replay = follow({ ...busy(), budgets: {} }, choices);
  expect(replay.choices.filter(({ fault }) => fault)).toEqual([]);
  expect([replay.world.finished, replay.difference]).toEqual([true, choices.findIndex(({ fault }) => fault)]);
});
