import { hash } from 'node:crypto';
import type { Kernel } from '../../kernel/kernel.ts';
import type { Move } from '../../kernel/pending.ts';
import { Refuted, without } from './assumptions.ts';
import type { Alike } from './renamings.ts';
import type { Observer } from './search.ts';
import { StateSet } from './state-set.ts';
import { Walk } from './walk.ts';

/** One shard's part of a search. */
interface Part {
  /** The paths to the states that it is to search from. */
  readonly starts: readonly (readonly Move[])[];
  /** Stands for the whole split, on which all shards must agree. */
  readonly digest: string;
}

/** States through one of which every run passes. Those that differ only in names are listed together. */
interface Cut {
  readonly paths: ReadonlyMap<string, readonly Move[][]>;
  readonly visited: number;
  /** Whether every run has ended by then. */
  readonly isLast: boolean;
}

const STARTS_A_SHARD = 200;
const MOST_VISITED = 10_000;
const DEEPENING = 1.3;
const STEPS_BETWEEN_PAUSES = 200;

/** Takes every order up to the depth, so that the cut rests on no assumption. */
function* cutAt(walk: Walk, depth: number): Generator<void, Cut> {
  const { prints } = walk;
  const visited = new StateSet();
  const paths = new Map<string, Move[][]>();
  let isLast = true;
  walk.restart().chooseAll();
  for (let steps = 1; ; steps++) {
    if (steps % STEPS_BETWEEN_PAUSES === 0) yield;
    if (!walk.frame.pickNext(walk, 0)) {
      if (walk.depth === 0) return { paths, visited: visited.size, isLast };
      walk.ascend();
      continue;
    }
    const frame = walk.descend();
    const printOf = (renaming: number): [number, number] => [
      prints.highAt(walk.depth, renaming),
      prints.lowAt(walk.depth, renaming),
    ];
    if (!visited.add(...printOf(0), 0)) continue;
    if (walk.depth < depth && frame.count > 0) {
      frame.chooseAll();
      continue;
    }
    const name = printOf(prints.leastAt(walk.depth)).join();
    paths.set(name, [...(paths.get(name) ?? []), walk.path()]);
    isLast &&= frame.count === 0;
  }
}

/** Gives each shard a stretch of the cut. Neighbours in it began alike, so their futures overlap the most. */
export function* partOf(
  kernel: Kernel,
  observer: Observer,
  alike: Alike,
  shard: { readonly index: number; readonly count: number },
  startsAShard = STARTS_A_SHARD,
): Generator<void, Part> {
  try {
    const walk = new Walk(kernel, observer, { alike });
    let cut = yield* cutAt(walk, 1);
    for (
      let depth = 2;
      !cut.isLast && cut.visited < MOST_VISITED && cut.paths.size < shard.count * startsAShard;
      depth = Math.ceil(depth * DEEPENING)
    )
      cut = yield* cutAt(walk, depth);
    const edge = (index: number): number => Math.floor((cut.paths.size * index) / shard.count);
    return {
      starts: [...cut.paths.values()].slice(edge(shard.index - 1), edge(shard.index)).flat(),
      digest: hash('sha256', [...cut.paths.keys()].join(' ')).slice(0, 12),
    };
  } catch (error) {
    if (!(error instanceof Refuted)) throw error;
    return yield* partOf(
      kernel,
      observer,
      without({ alike, queueing: [] }, error.refutation).alike,
      shard,
      startsAShard,
    );
  }
}
