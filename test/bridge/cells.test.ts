import { expect, it } from 'vitest';
import { describeCells } from '../../src/bridge/cell-text.ts';
import { Judge } from '../../src/bridge/judge.ts';
import { outcomeOf } from '../../src/cloud/read-outcome.ts';
import { host, modelOf, SMALL } from '../support.ts';

const model = modelOf({
  hosts: [host('h1', { vcpus: 1, numa: [{ dedicated: 2, shared: 1, memory_mb: 16384 }] })],
  flavors: { pinned: { ...SMALL.small, extra_specs: { 'hw:cpu_policy': 'dedicated' } } },
  servers: ['a', 'b'].map((name) => ({ name, flavor: 'pinned', host: 'h1' })),
  steps: [{ audit: 'h1' }],
});

const NONE = new Set();
const on = (cpu) => [{ dedicated: 1, shared: 0, memory_mb: 2048, page_kb: null, cell: 0, pins: [cpu] }];
const heldBy = (server, cpus) =>
  Object.entries({ [cpus]: 1, MEMORY_MB: 2048, DISK_GB: 20 }).map((amount) => ['h1', server, ...amount]);
const row = (name, cpu) => ({
  name,
  mapped: true,
  row: { vm_state: 'active', task: null, host: 'h1', flavor: 'pinned', fault: { name: null }, cells: on(cpu) },
});

/** The server `a` has CPU 0, and the arguments say what `b` has. */
const state = ({ inRow = 1, inGuest = 1, counted = [0, 1], allocated = 'PCPU' } = {}) => ({
  hosts: {
    h1: {
      guests: ['a', 'b'],
      domains: { a: { flavor: 'pinned', cells: on(0) }, b: { flavor: 'pinned', cells: on(inGuest) } },
      failed_builds: 0,
      cells: [{ pins: counted, shared: 0, memory_mb: 4096, pages_2m: 0, pages_1g: 0 }],
    },
  },
  servers: [row('a', 0), row('b', inRow)],
  refusals: {},
  members: [],
  allocations: [...heldBy('a', 'PCPU'), ...heldBy('b', allocated)],
  disabled: [],
});

function judged(changes) {
  const judge = new Judge(model, state(), NONE);
  judge.saw(state(changes), NONE, []);
  judge.rest();
  return judge;
}

it("finds nothing wrong with the model's own cells, and gives them in the outcome", () => {
  const { findings, mirror } = judged();
  expect(findings).toEqual([]);
  expect(outcomeOf(mirror).servers.b).toMatchObject({ cells: [0], pins: [1] });
  expect(describeCells(mirror)).toEqual(describeCells(model.kernel.view(model.kernel.begin())));
});

it.each([
  [{ inGuest: 0 }, 'pins-exclusive', /the guests of a and b/],
  [{ inRow: 0 }, 'pins-exclusive', /the row of/],
  [{ allocated: 'VCPU' }, 'guests-accounted', /has no PCPU/],
])('judges %o a violation of %s', (changes, property, message) => {
  expect(judged(changes).findings).toMatchObject([{ property, message: expect.stringMatching(message) }]);
});

it.each([
  [{ inGuest: 0 }, /^h1 holds .* b with CPU 0 /],
  [{ inRow: 0 }, /^the row of b has CPU 0 /],
  [{ counted: [0] }, /^the tracker of h1 counts CPU 0 pinned/],
])('tells %o apart when it compares cells', (changes, sentence) => {
  const usual = [...describeCells(judged().mirror).values()];
  const others = [...describeCells(judged(changes).mirror).values()].filter((text) => !usual.includes(text));
  expect(others).toEqual([expect.stringMatching(sentence)]);
});
