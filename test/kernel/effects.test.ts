import { describe, expect, it } from 'vitest';
import { acquire, all, call, callHandler, choose, release, reply, setTimer } from '../../src/kernel/effects.ts';
import { Walk } from '../toys/drive.ts';
import { DISK, job, put, say, script, toy } from '../toys/script.ts';

const walkOf = (...requests) => new Walk(toy([requests]));
const holders = (slots) => walkOf(...[...'abc'].map((name) => script(name, 'p', acquire({ name: 'L', slots }), all())));
const LOCK = { name: 'L', slots: 1 };

describe('locks', () => {
  it('go to waiters in order of asking, as each holder ends', () => {
    const walk = holders(1).take('b b', 'c c', 'a a');
    expect(walk.offered).toEqual(['b L']);
    expect(walk.take('b L').offered).toEqual(['c L']);
    expect(walk.take('c L').offered).toEqual(['a L']);
  });

  it('admit as many as there are slots', () => {
    const walk = holders(2).take('a a', 'b b', 'c c');
    expect(walk.offered).toEqual(['a L', 'b L']);
    expect(walk.take('b L').offered).toEqual(['a L', 'c L']);
  });

  it('admit all and touch no lock when the slots have no bound', () => {
    const walk = holders(null).take('a a', 'b b');
    expect(walk.step('c c').reads.map(({ label }) => label)).toEqual(['p/script(c)']);
    expect(walk.offered).toEqual(['a L', 'b L', 'c L']);
  });

  it('can be released early, and only once', () => {
    const early = script('a', 'p', acquire(LOCK), all(release(LOCK), setTimer('t', 1)), release(LOCK));
    const walk = walkOf(early, script('b', 'p', acquire(LOCK), all())).take('a a', 'b b', 'a L');
    expect(walk.offered).toEqual(['b L', 'a t']);
    expect(() => walk.take('a t')).toThrow('"L" was released but not held');
  });

  it('belong to one process', () => {
    const walk = walkOf(script('a', 'p', acquire(LOCK), all()), script('b', 'q', acquire(LOCK), all()));
    expect(walk.take('a a', 'b b').offered).toEqual(['a L', 'b L']);
  });
});

describe('timers and rest', () => {
  const phases = [[script('a', 'p', setTimer('t', 5), all())], [script('b', 'p', all())]];

  it('holds the next phase back for a timer', () => {
    const walk = new Walk(toy(phases));
    expect(walk.take('a a').offered).toEqual(['a t']);
    expect(walk.take('a t').offered).toEqual(['rest 1']);
    expect(walk.take('rest 1', 'b b', 'rest 2').world.finished).toBe(true);
    expect(walk.said).toEqual(['a: timer t']);
  });
});

describe('picks', () => {
  const picker = (...options) => walkOf(script('a', 'p', choose('host', options), all())).take('a a');

  it('offers each option as a move', () => {
    const walk = picker('x', 'y');
    expect(walk.offered).toEqual(['a host [x]', 'a host [y]']);
    expect(walk.take('a host [y]').said).toEqual(['a: picked y']);
  });

  it('takes a lone option within the step', () => expect(picker('x').said).toEqual(['a: picked x']));
  it('refuses no options', () => expect(() => picker()).toThrow('nothing to choose for "host"'));
});

describe('messages', () => {
  it('stay within the step inside one process', () => {
    expect(walkOf(script('a', 'p', call(DISK.at('p'), put('x')), all())).take('a a').said).toEqual(['a: stored']);
  });

  it('reach exactly one worker of a pool', () => {
    const walk = walkOf(script('a', 'app', callHandler(job('j', ['p', 'q'], reply({ type: 'ok' }))), say('end')));
    expect(walk.take('a a').offered).toEqual(['a script(j) [p]', 'a script(j) [q]']);
    expect(walk.step('a script(j) [q]').sent.map(({ from }) => from)).toEqual(['q/script(j)']);
    expect(walk.take('a ok').said).toEqual(['a: ok', 'end']);
    expect(walk.offered).toEqual(['rest 1']);
  });

  it('start a second handler when the name is taken', () => {
    const request = script('a', 'p', setTimer('t', 1), all());
    expect(walkOf(request, request).take('a a', 'a a', 'a t', 'a t').said).toEqual(['a: timer t', 'a~2: timer t']);
  });
});
