import { type Random, scramble } from '../../../base/random.ts';
import type { Key } from '../../../kernel/keys.ts';
import { Handler } from '../../../kernel/roles.ts';
import type { Step } from '../../../kernel/step.ts';
import type { Turn } from './lesson.ts';

/** Two conflicting steps of an earlier run, by index, to be taken the other way round. */
export interface Reversal {
  readonly turns: readonly Turn[];
  readonly first: number;
  readonly second: number;
  /** The messages that had never been part of a conflict when this was chosen. */
  readonly quiet: ReadonlySet<string>;
}

/** A step, under two names by which other runs know it. */
interface Access {
  readonly index: number;
  readonly turn: Turn;
  /** Its thread, its message, and how many of those the thread has taken. */
  readonly site: number;
  /** Its thread, its message, and all that the thread took before. */
  readonly history: number;
  /** The last step that it was paired with, since two steps may share several keys. */
  pairedWith: Access | undefined;
}

interface Use {
  readonly access: Access;
  readonly isWrite: boolean;
}

/** How often one step has come right before another, or has been steered there. */
interface Count {
  times: number;
}

interface Candidate extends Omit<Reversal, 'quiet'> {
  readonly bySite: Count;
  readonly byHistory: Count;
  readonly handicap: number;
}

/** A step is paired with only the latest uses of each key, which keeps learning linear in the length of a run. */
const USES_LOOKED_BACK = 6;
const CANDIDATES_COMPARED = 60;
/** An attempt counts whether or not it succeeds, or an order that cannot happen would be tried for ever. */
const SIGHTINGS_AN_ATTEMPT = 3;

/** Small enough for V8 to keep unboxed. Two names that collide only blur a count. */
const combine = (first: number, second: number): number => scramble(scramble(first) + second) >> 2;

/** The orders in which runs have taken conflicting steps, and the reversals that those runs offer. */
export class Orders {
  readonly #numbers = new Map<string, number>();
  readonly #contested = new Set<string>();
  readonly #counts = new Map<number, Count>();
  readonly #offered = new Set<number>();
  readonly #candidates: Candidate[] = [];
  #quiet: ReadonlySet<string> = new Set();

  learn(turns: readonly Turn[], steps: readonly Step[]): void {
    const known = this.#numbers.size + this.#contested.size;
    const uses = new Map<Key, Use[]>();
    for (const access of this.#accessesOf(turns)) {
      // No order can change across a rest.
      if (access.turn.kind === 'rest') uses.clear();
      const { reads, writes, modelReads, modelWrites } = steps[access.index] as Step;
      // Monitors are left out, so that a seed gives the same run whichever properties are checked.
      for (let read = 0; read < modelReads; read++) {
        const key = reads[read] as Key;
        if (key.family instanceof Handler) continue;
        const write = writes.indexOf(key);
        const use = { access, isWrite: write >= 0 && write < modelWrites };
        const earlier = uses.get(key) ?? [];
        this.#pair(turns, earlier, use);
        if (earlier.push(use) === 1) uses.set(key, earlier);
      }
    }
    // A new set, since earlier reversals keep theirs.
    if (this.#numbers.size + this.#contested.size > known)
      this.#quiet = new Set([...this.#numbers.keys()].filter((what) => !this.#contested.has(what)));
  }

  /** A reversal whose order has been seen least. */
  attempt(random: Random): Reversal | undefined {
    const candidate = this.#rarest(random);
    if (!candidate) return undefined;
    candidate.bySite.times += SIGHTINGS_AN_ATTEMPT;
    candidate.byHistory.times += SIGHTINGS_AN_ATTEMPT;
    return this.#reversalOf(candidate);
  }

  /** Any reversal. This changes nothing, so runs may ask in any order. */
  draw(random: Random): Reversal | undefined {
    return this.#candidates.length > 0 ? this.#reversalOf(random.pick(this.#candidates)) : undefined;
  }

  #reversalOf({ turns, first, second }: Candidate): Reversal {
    return { turns, first, second, quiet: this.#quiet };
  }

  #rarest(random: Random): Candidate | undefined {
    const candidates = this.#candidates;
    let best: Candidate | undefined;
    let lowest = Infinity;
    for (let draw = 0; draw < Math.min(CANDIDATES_COMPARED, candidates.length); draw++) {
      const candidate =
        candidates.length > CANDIDATES_COMPARED ? random.pick(candidates) : (candidates[draw] as Candidate);
      const { bySite, byHistory, handicap } = candidate;
      const score = (1 + bySite.times) * (1 + byHistory.times) * handicap * (1 + random.fraction());
      if (score < lowest) [best, lowest] = [candidate, score];
    }
    return best;
  }

  #accessesOf(turns: readonly Turn[]): Access[] {
    const occurrences = new Map<number, number>();
    const pasts = new Map<string, number>();
    return turns.map((turn, index) => {
      const name = combine(this.#numberOf(turn.thread), this.#numberOf(turn.what));
      const occurrence = (occurrences.get(name) ?? 0) + 1;
      occurrences.set(name, occurrence);
      // A sum, so that the order of a thread's own messages makes nothing look new.
      const past = ((pasts.get(turn.thread) ?? 0) + name) | 0;
      pasts.set(turn.thread, past);
      return { index, turn, site: combine(name, occurrence), history: combine(name, past), pairedWith: undefined };
    });
  }

  #pair(turns: readonly Turn[], earlier: readonly Use[], { access: second, isWrite }: Use): void {
    let isAdjacent = true;
    for (let at = earlier.length - 1; at >= Math.max(earlier.length - USES_LOOKED_BACK, 0); at--) {
      const { access: first, isWrite: wasWrite } = earlier[at] as Use;
      if ((isWrite || wasWrite) && first.turn.thread !== second.turn.thread && first.pairedWith !== second) {
        first.pairedWith = second;
        if (isAdjacent) {
          this.#countOf(first.site, second.site).times++;
          this.#countOf(first.history, second.history).times++;
        }
        // Reversals pay best where they come early, have no write between their steps, and put a write first.
        this.#offer(
          turns,
          first,
          second,
          (1 + first.index / turns.length) * (isAdjacent ? 1 : 1.5) * (isWrite ? 1 : 2),
        );
      }
      if (wasWrite) isAdjacent = false;
    }
  }

  #offer(turns: readonly Turn[], first: Access, second: Access, handicap: number): void {
    const pair = combine(second.history, first.history);
    if (this.#offered.has(pair)) return;
    this.#offered.add(pair);
    this.#contested.add(first.turn.what).add(second.turn.what);
    this.#candidates.push({
      turns,
      first: first.index,
      second: second.index,
      bySite: this.#countOf(second.site, first.site),
      byHistory: this.#countOf(second.history, first.history),
      handicap,
    });
  }

  #countOf(first: number, second: number): Count {
    const pair = combine(first, second);
    let count = this.#counts.get(pair);
    if (!count) {
      count = { times: 0 };
      this.#counts.set(pair, count);
    }
    return count;
  }

  #numberOf(text: string): number {
    const known = this.#numbers.get(text);
    if (known !== undefined) return known;
    return this.#numbers.set(text, this.#numbers.size + 1).size;
  }
}
