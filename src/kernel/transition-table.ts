import type { Cells } from './footprint.ts';
import type { Key } from './keys.ts';

/** What depends only on the values of some keys. */
interface Reader {
  /** In order of first use. */
  readonly reads: readonly Key[];
}

/** Where a table keeps the entries of one move. */
export interface Root {
  memo: object | undefined;
}

/** A decision tree over the keys that a step reads, in the order that it reads them. */
class MemoNode<Step extends Reader> {
  /** The key to look at next; at a leaf there is none. */
  readonly key: Key | undefined;
  readonly step: Step | undefined;
  /** Most nodes have one child, which then needs no map. */
  firstValue: unknown = undefined;
  first: MemoNode<Step> | undefined = undefined;
  others: Map<unknown, MemoNode<Step>> | undefined = undefined;

  constructor(step: Step, depth: number) {
    this.key = step.reads[depth];
    this.step = this.key ? undefined : step;
  }

  childFor(value: unknown): MemoNode<Step> | undefined {
    return value === this.firstValue ? this.first : this.others?.get(value);
  }

  adopt(value: unknown, child: MemoNode<Step>): MemoNode<Step> {
    if (this.first) {
      this.others = (this.others ?? new Map<unknown, MemoNode<Step>>()).set(value, child);
    } else {
      this.firstValue = value;
      this.first = child;
    }
    return child;
  }
}

/**
 * Remembers steps. Whole worlds rarely repeat, but the few cells that a step reads do, so the machines run once
 * for each distinct local situation and the search runs on pointer comparisons.
 */
export class TransitionTable<Step extends Reader> {
  /** How many nodes the table holds, as a measure of its memory. */
  size = 0;
  #roots: Root[] = [];

  lookUp(option: Root, cells: Cells): Step | undefined {
    let node = option.memo as MemoNode<Step> | undefined;
    while (node?.key) node = node.childFor(cells.get(node.key));
    return node?.step;
  }

  store(option: Root, cells: Cells, step: Step): void {
    if (!option.memo) {
      option.memo = new MemoNode(step, 0);
      this.#roots.push(option);
    }
    let node = option.memo as MemoNode<Step>;
    for (const [depth, key] of step.reads.entries()) {
      if (node.key !== key) throw new Error(`a step read ${key.label} where the same step once did not`);
      const value = cells.get(key);
      let child = node.childFor(value);
      if (!child) {
        child = node.adopt(value, new MemoNode(step, depth + 1));
        this.size++;
      }
      node = child;
    }
  }

  clear(): void {
    for (const option of this.#roots) option.memo = undefined;
    this.#roots = [];
    this.size = 0;
  }
}
