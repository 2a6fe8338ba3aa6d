import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus';
import type { RandomGenerator } from 'pure-rand/types/RandomGenerator';

/** MurmurHash3's finaliser: inputs that differ in one bit give unrelated outputs. */
export function scramble(value: number): number {
  const first = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  const second = Math.imul(first ^ (first >>> 13), 0xc2b2ae35);
  return second ^ (second >>> 16);
}

const GOLDEN = 0x9e3779b9;
const TWO_TO_32 = 2 ** 32;

/** The randomness of one run. It depends only on the search's seed and the run's number. */
export class Random {
  readonly #generator: RandomGenerator;

  constructor(seed: number, run: number) {
    const ofSeed = scramble(seed + GOLDEN) ^ scramble(Math.floor(seed / TWO_TO_32) - GOLDEN);
    const ofRun = scramble(run ^ scramble(ofSeed + GOLDEN));
    const state = [ofSeed ^ ofRun, ofRun + GOLDEN, ofRun - GOLDEN, ofSeed + ofRun].map(scramble);
    this.#generator = xoroshiro128plusFromState(state);
  }

  /** In [0, 1). */
  fraction(): number {
    return (this.#generator.next() >>> 0) / TWO_TO_32;
  }

  below(bound: number): number {
    return Math.floor(this.fraction() * bound);
  }

  chance(probability: number): boolean {
    return this.fraction() < probability;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[items.length === 1 ? 0 : this.below(items.length)] as Item;
  }

  /** With mean 1. */
  exponential(): number {
    return -Math.log(1 - this.fraction());
  }

  /** With mean 1 and a long tail, as network and service latencies have. */
  logNormal(): number {
    const normal = Math.sqrt(2 * this.exponential()) * Math.cos(2 * Math.PI * this.fraction());
    return Math.exp(normal - 0.5);
  }
}
