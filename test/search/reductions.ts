// Each reduction and each split of the exhaustive search by itself, for tests that compare them with the unreduced one.

import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { UnreducedSearch } from '../../src/search/exhaustive/unreduced.ts';

const FOLDER = fileURLToPath(new URL('../../src/search/exhaustive', import.meta.url));
const MODULES = ['assumptions', 'bounded', 'locks', 'records', 'reduced', 'split'];

const load = async (folder) =>
  Object.assign({}, ...(await Promise.all(MODULES.map((name) => import(join(folder, `${name}.ts`))))));

export const INTACT = await load(FOLDER);

/** The searches, from a copy of their source in which one piece of text is replaced. */
export function planted(folder, file, from, to) {
  cpSync(FOLDER, folder, { recursive: true });
  for (const name of readdirSync(folder)) {
    const text = readFileSync(join(folder, name), 'utf8');
    if (name === file && text.split(from).length !== 2) throw new Error(`${file} must have "${from}" just once`);
    const changed = name === file ? text.replace(from, to) : text;
    writeFileSync(
      join(folder, name),
      changed.replace(/from '(\.\.\/.*)'/g, (_, path) => `from ${JSON.stringify(resolve(FOLDER, path))}`),
    );
  }
  return load(folder);
}

function watching({ endOf }) {
  const [ends, violated] = [new Set(), new Set()];
  return {
    sawStep: ({ violations }) => violations.map(({ property }) => violated.add(property)),
    sawEnd: (world) => ends.add(endOf(world)),
    found: () => ({ ends: [...ends].sort(), violated: [...violated].sort() }),
  };
}

/** Gives nothing if there are too many states. */
export function unreduced(subject, mostStates) {
  const observer = watching(subject);
  const search = new UnreducedSearch(subject.kernel, observer);
  while (!search.advance(1000)) if (search.states > mostStates) return undefined;
  return { found: observer.found(), states: search.states };
}

/** Runs some searches by turns until one is complete, and starts again whenever an assumption is refuted. */
const underAssumptions = (searchesFor) => (code, subject) => {
  let assumptions = { alike: subject.alike, queueing: [] };
  for (const refuted = []; ; ) {
    const [observer, locks] = [watching(subject), new code.LockPolicy(assumptions.queueing)];
    try {
      let states = 0;
      for (const together of searchesFor(code, { ...subject, observer, locks, assumed: assumptions.alike })) {
        while (!together.some((search) => search.advance(50)));
        states += together[0].states;
      }
      return { found: observer.found(), states, refuted, putOff: locks.settle() };
    } catch (error) {
      if (!(error instanceof code.Refuted)) throw error;
      refuted.push(error.refutation);
      assumptions = code.without(assumptions, error.refutation);
    }
  }
};

const reducing = (optionsOf) =>
  underAssumptions(({ ReducedSearch }, given) => [[new ReducedSearch(given.kernel, given.observer, optionsOf(given))]]);

const everything = ({ locks, assumed }) => ({ locks, forOutcomesOnly: true, alike: assumed });

function finished(generator) {
  for (;;) {
    const { done, value } = generator.next();
    if (done) return value;
  }
}

export const bounded = (preemptions) =>
  underAssumptions(({ BoundedSearch, Records }, { kernel, observer, assumed }) => [
    [new BoundedSearch(kernel, observer, { preemptions, alike: assumed, records: new Records() })],
  ]);

export const REDUCTIONS = {
  joins: reducing(() => ({})),
  locks: reducing(({ locks }) => ({ locks })),
  details: reducing(() => ({ forOutcomesOnly: true })),
  symmetry: reducing(({ assumed }) => ({ alike: assumed })),
  all: reducing(everything),
  jobs: underAssumptions(({ ReducedSearch, Records }, given) => {
    const options = { ...everything(given), records: new Records() };
    return [[0, 1, 2].map((variant) => new ReducedSearch(given.kernel, given.observer, { ...options, variant }))];
  }),
  shards: underAssumptions(({ ReducedSearch, partOf }, given) =>
    [1, 2, 3].map((index) => {
      const { kernel, observer, alike } = given;
      const { starts } = finished(partOf(kernel, observer, alike, { index, count: 3 }, 5));
      return [new ReducedSearch(kernel, observer, { ...everything(given), starts })];
    }),
  ),
  'preemptions to spare': bounded(1000),
};

/** All that the runs with at most so many preemptions show, by the definition and with no reduction. */
export function withinPreemptions(subject, most) {
  const { kernel } = subject;
  const observer = watching(subject);
  const seen = new Set();
  const visit = (world, running, left) => {
    const key = [world.fingerprintHigh, world.fingerprintLow, running, left].join();
    if (seen.has(key)) return;
    seen.add(key);
    if (world.finished) observer.sawEnd(world);
    const canGoOn = world.pending.some(({ thread }) => thread === running);
    for (const move of kernel.moves(world)) {
      const { thread, background } = move.pending;
      const cost = Number(canGoOn && !background && thread !== running);
      if (cost > left) continue;
      const after = kernel.step(world, move);
      observer.sawStep(after.step);
      visit(after.world, background ? running : thread, left - cost);
    }
  };
  visit(kernel.begin(), undefined, most);
  return observer.found();
}
