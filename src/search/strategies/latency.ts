import TinyQueue from 'tinyqueue';
import type { Random } from '../../base/random.ts';
import type { Pending } from '../../kernel/pending.ts';
import type { Step } from '../../kernel/step.ts';
import type { Latency, Scheduler, Strategy, Terrain } from '../strategy.ts';

interface Arrival {
  readonly atMs: number;
  readonly sequence: number;
  readonly item: Pending;
}

export function drawDelayMs(dice: Random, latencies: Terrain['latencies'], { channel, delayMs }: Pending): number {
  const latency: Latency | undefined = latencies[channel];
  return latency ? delayMs + latency.minMs + (latency.meanMs - latency.minMs) * dice.logNormal() : delayMs;
}

/** The timed model: each item gets a latency when it is sent, and the earliest happens next on a virtual clock. */
class Clocked implements Scheduler {
  nowMs = 0;
  readonly #dice: Random;
  readonly #latencies: Terrain['latencies'];
  readonly #arrivals = new TinyQueue<Arrival>([], (a, b) => a.atMs - b.atMs || a.sequence - b.sequence);
  #sent = 0;

  constructor(dice: Random, terrain: Terrain) {
    this.#dice = dice;
    this.#latencies = terrain.latencies;
  }

  choose(): Pending {
    const { atMs, item } = this.#arrivals.pop() as Arrival;
    this.nowMs = atMs;
    return item;
  }

  saw(_taken: Pending, { sent }: Step): void {
    for (const item of sent) {
      if (item.kind === 'fault') continue;
      const atMs = this.nowMs + drawDelayMs(this.#dice, this.#latencies, item);
      this.#arrivals.push({ atMs, sequence: this.#sent++, item });
    }
  }
}

export const latency: Strategy = (dice, terrain) => new Clocked(dice, terrain);
