import TinyQueue from 'tinyqueue';
import type { Random } from '../../base/random.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { Latency, Ordering, SearchTarget, Strategy } from '../strategy.ts';

interface Arrival {
  readonly atMs: number;
  readonly sequence: number;
  readonly item: Pending;
}

export function drawDelayMs(
  random: Random,
  latencies: SearchTarget['latencies'],
  { channel, delayMs }: Pending,
): number {
  const latency: Latency | undefined = latencies[channel];
  return latency ? delayMs + latency.minMs + (latency.meanMs - latency.minMs) * random.logNormal() : delayMs;
}

/** The timed model: each item gets a latency when it is sent, and the earliest happens next on a virtual clock. */
class Clocked implements Ordering {
  nowMs = 0;
  readonly #random: Random;
  readonly #latencies: SearchTarget['latencies'];
  readonly #arrivals = new TinyQueue<Arrival>([], (a, b) => a.atMs - b.atMs || a.sequence - b.sequence);
  #sent = 0;

  constructor(random: Random, target: SearchTarget) {
    this.#random = random;
    this.#latencies = target.latencies;
  }

  choose(): Pending {
    const { atMs, item } = this.#arrivals.pop() as Arrival;
    this.nowMs = atMs;
    return item;
  }

  saw(_taken: Pending, { sent }: Step): void {
    for (const item of sent) {
      if (item.kind === 'fault') continue;
      const atMs = this.nowMs + drawDelayMs(this.#random, this.#latencies, item);
      this.#arrivals.push({ atMs, sequence: this.#sent++, item });
    }
  }
}

export const latency: Strategy = (random, target) => new Clocked(random, target);
