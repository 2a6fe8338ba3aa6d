import { describe, expect, it } from 'vitest';
import { all, send } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { COUNTER, counter } from '../toys/counter.ts';
import { allRuns, fingerprint, Walk } from '../toys/drive.ts';
import { DISK, put, script, stimulus, toy } from '../toys/script.ts';
import { workers } from '../toys/workers.ts';

const labels = (keys) => keys.map(({ label }) => label);

describe('interleavings', () => {
  it.each([
    [1, 4, 1],
    [4, 1, 24],
    [2, 3, 20],
    [3, 2, 90],
    [3, 3, 1680],
  ])('%i workers of %i steps have %i runs', (count, steps, expected) => {
    const runs = allRuns(new Kernel(workers(count, steps)));
    expect(runs).toHaveLength(expected);
    expect(new Set(runs.flatMap(({ worlds }) => worlds.map(fingerprint))).size).toBe((steps + 1) ** count + 2);
  });

  it('delivers the messages of one sender in any order', () => {
    const letters = [...'xyz'].map((text) => send(DISK.at('db'), put(text)));
    const kernel = new Kernel(toy([[script('a', 'app', all(...letters))]]));
    const orders = allRuns(kernel).map(({ end }) => kernel.view(end).actor(DISK.at('db')).context.texts.join(''));
    expect(orders.sort()).toEqual(['xyz', 'xzy', 'yxz', 'yzx', 'zxy', 'zyx']);
  });

  it('loses an update in exactly the runs that the monitor reports', () => {
    const kernel = new Kernel(counter());
    const runs = allRuns(kernel);
    const reported = runs.map(({ steps }) => steps.some(({ violations }) => violations.length > 0));
    expect(reported).toEqual(runs.map(({ end }) => kernel.view(end).get(COUNTER, 'n') === 1));
    // Of C(10, 5) runs, 6 + 4 * 5 have a given adder write (its step 4) before the other reads (its step 2).
    expect(runs).toHaveLength(252);
    expect(reported.filter(Boolean)).toHaveLength(252 - 2 * 26);
  });

  it('loses none under a lock', () => {
    const kernel = new Kernel(counter({ locked: true }));
    const runs = allRuns(kernel);
    expect(new Set(runs.map(({ end }) => kernel.view(end).get(COUNTER, 'n')))).toEqual(new Set([2]));
    expect(runs.flatMap(({ steps }) => steps.flatMap(({ violations }) => violations))).toEqual([]);
  });
});

describe('a step', () => {
  it('leaves the old world as it was', () => {
    const walk = new Walk(counter()).take('add0 add0', 'add0 read', 'add0 value');
    const { kernel, world } = walk;
    const picture = () => [JSON.stringify(world), kernel.view(world).get(COUNTER, 'n')];
    const before = picture();
    walk.take('add0 write');
    allRuns(kernel, world);
    expect(picture()).toEqual(before);
    expect(kernel.view(walk.world).get(COUNTER, 'n')).toBe(1);
  });

  it("lists what it read and wrote, the model's keys before the monitors'", () => {
    const walk = new Walk(counter());
    expect(labels(walk.step('add0 add0').writes)).toEqual(['app/adder(add0)']);
    const read = walk.step('add0 read');
    expect([labels(read.reads), read.writes]).toEqual([['counter(n)'], []]);
    const write = walk.take('add0 value').step('add0 write');
    expect(labels(write.reads)).toEqual(['counter(n)', 'writesSeen(n)']);
    expect(labels(write.writes)).toEqual(['counter(n)', 'writesSeen(n)']);
    expect(write).toMatchObject({ values: [1, 1], modelReads: 1, modelWrites: 1 });
  });

  it('refuses an item that is not pending', () => {
    const walk = new Walk(workers(2, 1));
    const [move] = walk.kernel.moves(walk.world);
    expect(() => walk.kernel.step(walk.take('w0 w0').world, move)).toThrow('"w0" is not pending');
  });

  it('hands an incremental check the keys written since the last rest', () => {
    const seen = [];
    const monitors = [{ name: 'spy', atRest: (_view, touched) => void seen.push(touched && labels(touched)) }];
    const phases = ['p', 'q'].map((process) => [stimulus(process, send(DISK.at(process), put('x')))]);
    allRuns(new Kernel(toy(phases, { monitors, incremental: true })));
    expect(seen).toEqual([null, ['p/disk(p)'], ['q/disk(q)']]);
  });
});

describe('fingerprints', () => {
  it('agree between kernels that reach one state by different paths', () => {
    const one = new Walk(counter()).take('add0 add0', 'add0 read', 'add1 add1', 'add1 read');
    const other = new Walk(counter()).take('add1 add1', 'add0 add0', 'add1 read');
    expect(fingerprint(other.world)).not.toBe(fingerprint(one.world));
    expect(fingerprint(other.take('add0 read').world)).toBe(fingerprint(one.world));
  });

  it('are the same without the table, when asked for', () => {
    const direct = new Kernel(counter(), { stepping: 'direct' });
    direct.keepsFingerprints = true;
    const prints = (kernel) => allRuns(kernel).map(({ worlds }) => worlds.map(fingerprint));
    expect(prints(direct)).toEqual(prints(new Kernel(counter(), { stepping: 'table' })));
  });
});
