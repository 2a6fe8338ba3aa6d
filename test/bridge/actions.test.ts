import fc from 'fast-check';
import { expect, it } from 'vitest';
import { GATE_RULES } from '../../actors/gates.ts';
import { SUBROUTINES } from '../../actors/move-roles.ts';
import { MOVE_METHODS } from '../../actors/moves/gates.ts';
import { isAboutMoves, OPERATIONS } from '../../properties/arbitraries/options.ts';
import { actionOf, actorOf, fits } from '../../src/bridge/actions.ts';
import { compile } from '../../src/cloud/compile.ts';
import { arbitraryScenario } from '../../src/library/fast-check.ts';
import { mix } from '../../src/search/portfolio.ts';
import { record } from '../../src/search/record.ts';
import { Sampler } from '../../src/search/sampler.ts';
import { host, modelOf, SMALL } from '../support.ts';

const faults = ['spawn_failures', 'audits', 'restarts', 'lost_messages', 'timeouts'];

function actionsOf(model) {
  const { entries } = record(model.kernel, new Sampler(model, mix, 1, 0));
  return entries.map(({ move, step }) => actionOf(model.env, move, step));
}

const generated = (options, numRuns) =>
  fc
    .sample(arbitraryScenario({ faults, ...options }), { seed: 1, numRuns })
    .flatMap((each) => actionsOf(compile(each)));

it.each(['zed', 'patched'])('has something for Nova to do for each step of %s, with every fault', (release) => {
  const operations = [...OPERATIONS.keys()].filter((kind) => !isAboutMoves([kind]) && kind !== 'sudden-outage');
  const actions = generated({ release, operations }, 25);
  const callers = new Set(actions.flatMap(({ kind, actor }) => (kind === 'call' ? actor.role : [])));
  expect([...callers].sort()).toEqual([...GATE_RULES.keys()].sort());
  expect(actions.filter((action) => 'method' in action && !action.method)).toEqual([]);
  expect(actions.map(({ kind }) => kind)).toContain('timeout');
});

const numa = [{ dedicated: 2, shared: 1, memory_mb: 8192 }];
const rolledBack = modelOf({
  hosts: ['h1', 'h2'].map((name) => host(name, { vcpus: 1, memory_mb: 8192, numa, spawn: 'fail' })),
  flavors: { pinned: { ...SMALL.small, extra_specs: { 'hw:cpu_policy': 'dedicated' } } },
  servers: [{ name: 'a', flavor: 'pinned', host: 'h1', volume: true }],
  steps: [{ live_migrate: 'a' }, { shelve: 'a' }],
});

it('has something for Nova to do for each step of a move', () => {
  const actions = [
    ...generated({ moves: true }, 10),
    ...generated({ moves: true, faults: [] }, 35),
    ...actionsOf(rolledBack),
  ];
  const methods = new Set(actions.flatMap((action) => ('method' in action ? action.method : [])));
  const parts = new Set(actions.flatMap(({ kind, actor }) => (kind === 'call' && actor.part?.role) || []));
  expect([...methods]).toEqual(expect.arrayContaining([...Object.values(MOVE_METHODS), 'shelve_offload_instance']));
  expect(methods).not.toContain(undefined);
  expect([...parts]).toEqual(expect.arrayContaining(SUBROUTINES.map(({ name }) => name)));
});

it('has nothing for Nova to do for the steps of a client, and a request for its drain', () => {
  const actions = generated({ operations: ['drain'], faults: [] }, 8);
  expect(actions.map(({ kind }) => kind)).toContain('nothing');
  expect(actions.filter(({ label }) => label?.startsWith('drain '))).not.toEqual([]);
  expect(actions.filter(({ label, actor }) => label === 'start client' || actor?.role === 'client')).toEqual([]);
});

const shelving = modelOf({
  hosts: [host('h1'), host('h2')],
  flavors: SMALL,
  servers: [{ name: 'a', flavor: 'small', host: 'h1' }],
  steps: [{ down: 'h1' }, { shelve: 'a' }, { up: 'h1' }],
});

it.each([
  ['compute:h1/lateCheck(build(a#1))', 'compute:h1/build(a#1)'],
  ['compute:h1/terminate(startUp(h1))', 'compute:h1/startUp(h1)'],
  ['compute:h1/recount(audit(h1~2)~2)', 'compute:h1/audit(h1~2)'],
  ['compute:h1/terminate(a~2)', 'compute:h1/terminate(a~2)'],
])('counts the steps of %s as those of %s', (label, owner) => {
  expect(actorOf(shelving.env, label).label).toBe(owner);
});

it('holds a cast for a host that is down, and later takes it from the queue', () => {
  expect(actionsOf(shelving).filter(({ method }) => method === 'shelve_instance')).toMatchObject([
    { isHeld: true, actor: undefined },
    { isHeld: false, sender: 'queue', actor: { role: 'shelve' } },
  ]);
});

it('takes a save of Nova for that of the model only if it sets the same columns', () => {
  const { call } = actionsOf(shelving).find((action) => action.call?.name === 'saveServer');
  const saves = [{ task_state: 'shelving' }, { task_state: 'migrating' }, { task_state: 'shelving', host: 'h1' }, {}];
  expect(saves.map((sets) => fits({ call: 'Instance.save', sets }, call))).toEqual([true, false, false, false]);
});
