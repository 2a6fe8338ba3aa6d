import { describe, expect, it } from 'vitest';
import { acquire, all, call, callHandler, drive, reply, restart, send, setTimer } from '../../src/kernel/effects.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import { allRuns, Walk } from '../toys/drive.ts';
import { DISK, job, MEMORY, put, say, script, stimulus, toy } from '../toys/script.ts';

const texts = ({ kernel, world }, role = DISK) => kernel.view(world).actor(role.at('db')).context.texts;
const caller = script('a', 'app', call(DISK.at('db'), put('x')), all());
const calling = (options) => new Walk(toy([[caller]], options)).take('a a');

describe('the network', () => {
  it('offers no fault without a budget, off the rpc channel, or on a reply', () => {
    const budgets = { lost_messages: 1, timeouts: 1 };
    expect(calling({}).offered).toEqual(['a put']);
    expect(calling({ budgets, channel: () => 'sql' }).offered).toEqual(['a put']);
    expect(calling({ budgets }).offered).toEqual(['a put', 'a put [lost]', 'a put [timeout at db]']);
    expect(calling({ budgets }).take('a put').offered).toEqual(['a stored']);
  });

  it('times out the caller of a lost message', () => {
    const walk = calling({ budgets: { lost_messages: 1 }, callTimeoutMs: 60 }).take('a put [lost]');
    expect(walk.world.pending).toMatchObject([{ what: 'timeout', delayMs: 60 }]);
    expect(walk.take('a timeout').said).toEqual(['a: timeout']);
    expect(texts(walk)).toEqual([]);
  });

  it('lets the callee go on after a timeout, and drops its reply', () => {
    const slow = job('j', 'db', setTimer('t', 1), all(send(DISK.at('db'), put('late')), reply({ type: 'ok' })));
    const walk = new Walk(toy([[script('a', 'app', callHandler(slow), all())]], { budgets: { timeouts: 1 } }));
    walk.take('a a', 'a script(j) [timeout at db]', 'a timeout', 'a t');
    expect(walk.said).toEqual(['a: timeout', 'j: timer t']);
    expect([texts(walk), walk.offered]).toEqual([['late'], ['rest 1']]);
  });

  it('times out a call to a process that is down', () => {
    const request = script('a', 'app', callHandler(job('j', 'db', say('ran'))), all());
    const walk = new Walk(toy([[request]], { isDown: (process) => process === 'db' }));
    expect(walk.take('a a', 'a script(j)', 'a timeout').said).toEqual(['a: timeout']);
  });

  it.each([0, 1, 2, 3])('loses up to %i of three messages with that budget', (budget) => {
    const request = script('a', 'app', all(...[...'xyz'].map((text) => send(DISK.at('db'), put(text)))));
    const kernel = new Kernel(toy([[request]], { budgets: { lost_messages: budget } }));
    const lost = allRuns(kernel).map(({ end }) => 3 - texts({ kernel, world: end }).length);
    expect(new Set(lost)).toEqual(new Set([0, 1, 2, 3].slice(0, budget + 1)));
  });
});

it('fails a driver call while its budget lasts', () => {
  const work = drive({
    device: DISK.at('db'),
    channel: 'disk',
    done: put('good'),
    failures: [{ label: 'fail', budget: 'bad', event: put('bad') }],
  });
  const walk = new Walk(toy([[script('a', 'db', work, work, all())]], { budgets: { bad: 1 } }));
  expect(walk.take('a a', 'a put [fail]').offered).toEqual(['a put']);
  expect(texts(walk.take('a put'))).toEqual(['bad', 'good']);
});

describe('a restart', () => {
  const RESTART = 'restarts restarts [db]';
  const ambientFaults = { restarts: [stimulus('db', restart('db'))] };
  const restarting = (restarts, ...requests) =>
    new Walk(toy([requests], { restartable: true, budgets: { restarts }, ambientFaults }));

  it('kills a handler, whose caller times out', () => {
    const slow = job('j', 'db', setTimer('t', 1), reply({ type: 'ok' }));
    const walk = restarting(1, script('a', 'app', callHandler(slow), all()));
    expect(walk.take('a a', 'a script(j)', RESTART, 'a t', 'a timeout').said).toEqual(['a: timeout']);
    expect(walk.offered).toEqual(['rest 1']);
  });

  it('frees the locks of dead holders and waiters', () => {
    const locker = (name) => script(name, 'db', acquire({ name: 'L', slots: 1 }), all());
    const walk = restarting(1, ...[...'abc'].map(locker));
    expect(walk.take('a a', 'b b', RESTART, 'c c', 'a L', 'b L', 'c L').said).toEqual(['c: granted']);
  });

  it('wipes only the residents that are not durable', () => {
    const both = (name) => stimulus(name, all(send(DISK.at('db'), put(name)), send(MEMORY.at('db'), put(name))));
    const walk = restarting(1, both('a'), both('b')).take('a a');
    expect(texts(walk, MEMORY)).toEqual(['a']);
    walk.take(RESTART, 'b b');
    expect([texts(walk, DISK), texts(walk, MEMORY)]).toEqual([['a', 'b'], ['b']]);
  });

  it('is offered as often as its budget allows', () => {
    expect(restarting(0).offered).toEqual(['rest 1']);
    expect(restarting(2).take(RESTART).offered).toEqual(['rest 1', RESTART]);
    expect(restarting(2).take(RESTART, RESTART).offered).toEqual(['rest 1']);
  });

  it('needs a restartable system', () => {
    expect(() => new Walk(toy([[stimulus('a', restart('db'))]])).take('a a')).toThrow('not declared restartable');
  });
});
