import { isDeepStrictEqual } from 'node:util';
import { expect, it } from 'vitest';
import { and, assign, createMachine, emit, initialTransition, raise, transition } from 'xstate';
import { machinesOf } from '../../actors/machines.ts';
import { Random } from '../../src/base/random.ts';
import { sample } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario } from '../../src/cloud/open.ts';
import { pureRuntime } from '../../src/kernel/actor-runtime.ts';
import { flatMachine } from '../../src/kernel/flat.ts';
import { catalogueNames } from '../../src/scenario/catalogue.ts';

const summary = (snapshot, effects, before) => {
  const { value, status, context } = snapshot;
  return { value, status, context, effects, isUnchanged: snapshot === before };
};

function agreed(ours, [snapshot, actions], ourBefore, theirBefore) {
  const effects = actions.filter(({ type }) => type === 'xstate.emit').map(({ params }) => params.event);
  const [actual, expected] = [summary(ours.snapshot, ours.effects, ourBefore), summary(snapshot, effects, theirBefore)];
  if (!isDeepStrictEqual(actual, expected)) expect(actual).toStrictEqual(expected);
  return ours;
}

/** Holds every transition against XState's own. */
const runtime = {
  ...pureRuntime,
  start: (key, machine, input) => agreed(pureRuntime.start(key, machine, input), initialTransition(machine, input)),
  advance(key, snapshot, event) {
    const { machine, value, context } = snapshot;
    const theirs = machine.resolveState({ value, context });
    return agreed(pureRuntime.advance(key, snapshot, event), transition(machine, theirs, event), snapshot, theirs);
  },
};

it.each(['mitaka', 'pike', 'zed'])('takes every machine of %s', (release) => {
  for (const machine of machinesOf(release).values()) expect(() => flatMachine(machine)).not.toThrow();
});

it.each(catalogueNames())('steps %s as XState does', async (name) => {
  const model = compile(openScenario(name).scenario, { runtime });
  expect((await sample(model, { seed: 1, strategy: 'portfolio', runs: 8 })).runs).toBe(8);
});

it('exits, enters and falls back on ancestors as XState does', () => {
  const say = (type) => emit({ type });
  const state = (name, more = {}) => ({ entry: say(`enter ${name}`), exit: say(`exit ${name}`), ...more });
  const count = assign({ count: ({ context }) => context.count + 1 });
  const isEven = ({ context }) => context.count % 2 === 0;
  const machine = createMachine({
    id: 'top',
    context: { count: 0 },
    entry: say('begin'),
    initial: 'a',
    on: { home: '.a', deep: '.b.y', count: { actions: count } },
    states: {
      a: state('a', { on: { go: 'b', stay: 'a', again: { target: 'a', reenter: true }, deep: undefined, pass: 'c' } }),
      b: state('b', {
        initial: { target: 'x', actions: say('initial') },
        on: { stay: '.x', again: { target: '.y', reenter: true }, go: { target: 'b', reenter: true } },
        states: {
          x: state('x', { on: { go: { guard: isEven, target: 'y' }, pass: '#top.c' } }),
          y: state('y', { on: { '*': { guard: isEven, actions: [count, say('other')] } } }),
        },
      }),
      c: state('c', { always: [{ guard: isEven, actions: count }, 'b'] }),
    },
  });
  const random = new Random(1, 0);
  const visited = new Set();
  let { snapshot } = runtime.start(null, machine, {});
  for (let step = 0; step < 1500; step++) {
    const type = random.pick(['home', 'deep', 'count', 'go', 'stay', 'again', 'pass', 'unknown']);
    ({ snapshot } = runtime.advance(null, snapshot, { type }));
    visited.add(JSON.stringify(snapshot.value));
  }
  expect(visited.size).toBe(3);
});

it.each([
  ['a raised event', { entry: raise({ type: 'go' }) }],
  ['a plain action', { entry: () => {} }],
  ['a composed guard', { on: { go: { guard: and([() => true]), target: 'a' } } }],
  ['a partial wildcard', { on: { 'go.*': 'a' } }],
  ['a delay', { after: { 10: 'a' } }],
  ['parallel states', { type: 'parallel', states: { x: {}, y: {} } }],
  ['a nested final state', { initial: 'x', states: { x: { type: 'final' } } }],
])('refuses a machine with %s', (_what, a) => {
  expect(() => flatMachine(createMachine({ id: 'odd', initial: 'a', states: { a } }))).toThrow(
    /^the kernel cannot step odd.*, which has /,
  );
});
