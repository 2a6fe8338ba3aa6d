import TinyQueue from 'tinyqueue';
import { factsOf } from '../../actors/facts.ts';
import { Random } from '../base/random.ts';
import type { Model } from '../cloud/compile.ts';
import { crashRequest, expiryRequest, requestFor } from '../cloud/requests.ts';
import type { Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import type { Request } from '../kernel/system.ts';
import type { Draft, World } from '../kernel/world.ts';
import { drawDelayMs } from '../search/strategies/latency.ts';
import type { Ordering } from '../search/strategy.ts';

/** What a timed run assumes beyond its scenario. */
export interface Traffic {
  /** Requests a second within a step, as a Poisson process. Without it they arrive at once. */
  readonly rate?: number;
  /** Hosts that die, and when. */
  readonly crashes: readonly { readonly host: string; readonly atMs: number }[];
}

type Appointment = { readonly atMs: number; readonly sequence: number } & (
  | { readonly item: Pending }
  | { readonly chore: () => Request | undefined }
);

const USUAL_AUDIT_SECONDS = 60;

/**
 * The virtual clock of a simulation: latencies, arrivals, periodic audits and heartbeats. A periodic task is run only
 * when it can change something, so an idle host costs nothing however long the simulation is.
 */
export class Calendar implements Ordering {
  nowMs = 0;
  readonly #model: Model;
  readonly #random: Random;
  /** Apart from the latencies' randomness, so that every setting of a comparison gets the same arrivals. */
  readonly #arrivals: Random;
  readonly #rate: number | undefined;
  readonly #appointments = new TinyQueue<Appointment>([], (a, b) => a.atMs - b.atMs || a.sequence - b.sequence);
  readonly #auditPhases = new Map<string, number>();
  readonly #awaitingAudit = new Set<string>();
  #sequence = 0;

  constructor(model: Model, random: Random, { rate, crashes }: Traffic) {
    this.#model = model;
    this.#random = random;
    this.#arrivals = new Random(random.below(2 ** 32), 0);
    this.#rate = rate;
    for (const { host, atMs } of crashes) {
      this.#plan(atMs, () => crashRequest(host));
      this.#plan(this.#expiryAfter(atMs), () => expiryRequest(host));
    }
  }

  choose(world: World): Pending {
    for (;;) {
      const next = this.#appointments.pop() as Appointment;
      this.nowMs = next.atMs;
      if ('item' in next) return next.item;
      const request = next.chore();
      if (request) return this.#model.kernel.inject(world as Draft, request);
    }
  }

  saw(_taken: Pending, { sent, facts }: Step): void {
    let arrivalMs = this.nowMs;
    for (const item of sent) {
      if (item.kind === 'fault') continue;
      const isSpaced = item.kind === 'request' && this.#rate !== undefined;
      const atMs = (isSpaced ? arrivalMs : this.nowMs) + drawDelayMs(this.#random, this.#model.latencies, item);
      if (isSpaced) arrivalMs += (this.#arrivals.exponential() * 1000) / this.#rate;
      this.#appointments.push({ atMs, sequence: this.#sequence++, item });
    }
    for (const fact of factsOf({ facts })) {
      const isAuditsOwn = fact.type === 'audited' || fact.type === 'nodeWritten';
      if ('host' in fact && fact.host && !isAuditsOwn) this.#planAudit(fact.host);
    }
  }

  #plan(atMs: number, chore: () => Request | undefined): void {
    this.#appointments.push({ atMs, sequence: this.#sequence++, chore });
  }

  /** A dead host counts as up until its last heartbeat is older than `service_down_time`. */
  #expiryAfter(crashMs: number): number {
    const { report_interval: interval, service_down_time: downTime } = this.#model.env.settings.DEFAULT;
    // Nova itself raises a limit that a healthy service could not keep.
    const limit = downTime <= interval ? Math.floor(interval * 2.5) : downTime;
    return crashMs + (limit - this.#arrivals.fraction() * interval) * 1000;
  }

  /** Each host audits on its own beat. Only the first audit after a change does anything. */
  #planAudit(host: string): void {
    const { env } = this.#model;
    const periodMs = (env.settings.DEFAULT.update_resources_interval || USUAL_AUDIT_SECONDS) * 1000;
    if (periodMs < 0 || this.#awaitingAudit.has(host)) return;
    const phase = this.#auditPhases.get(host) ?? this.#random.fraction();
    this.#auditPhases.set(host, phase);
    this.#awaitingAudit.add(host);
    this.#plan((Math.floor(this.nowMs / periodMs - phase + 1e-9) + 1 + phase) * periodMs, () => {
      this.#awaitingAudit.delete(host);
      return requestFor({ audit: host }, env);
    });
  }
}
