import { printable } from '../../base/printable.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import { CLOCK_SHIFTS_MS } from '../determinism.ts';
import { inputLine } from '../guard.ts';
import type { Order } from '../memory.ts';
import { PluginError } from '../plugin.ts';
import { Samples, TESTED_AT_ONCE, whileTimeLasts } from '../samples.ts';
import { type Copy, Failed, type Manner, type Opening, shownOrigin } from './copy.ts';
import type { Answer, PythonClass } from './protocol.ts';

const HOUR_MS = 3_600_000;
/** Each hour of the day and each day of the week, besides. */
const SHIFTS_MS = [
  ...CLOCK_SHIFTS_MS,
  ...Array.from({ length: 23 }, (_, hour) => (hour + 1) * (25 * HOUR_MS + 61_000)),
];
const SHIFTS_OF_A_LATER_CALL = 2;
/** A call costs far more than one of TypeScript's, so only the tests that find the most get every sample. */
export const FEW_SAMPLES = 32;
const MOST_HOSTS_SHOWN = 5;
const QUIET = { quiet: true };

/** A fleet with its options, and the answers that have been given there. */
export interface Cloud {
  readonly opening: Opening;
  readonly copy: Copy;
  readonly answers: Map<string, unknown>;
}

interface Call {
  readonly cloud: Cloud;
  readonly question: string;
  readonly hosts: readonly HostView[];
  readonly request: RequestView;
}

interface Sample extends Call {
  /** As JSON. */
  readonly answer: string;
}

/** Asks one Python class, and tests that its answers depend on the question alone. */
export class ClassGuard {
  readonly #class: PythonClass;
  readonly #samples = new Samples<Sample>();
  #shifts = 0;

  constructor(own: PythonClass) {
    this.#class = own;
  }

  get hasNewSamples(): boolean {
    return this.#samples.hasNew;
  }

  call(call: Call): unknown {
    const { answer, readClock } = this.#ask(call, call.cloud.copy);
    const sample = { ...call, answer: JSON.stringify(answer) };
    if (this.#samples.calls < TESTED_AT_ONCE) this.#repeat(sample);
    if (readClock) this.#moveClock(sample);
    this.#samples.keep(sample);
    return answer;
  }

  repeatSamples(): void {
    for (const sample of whileTimeLasts(this.#samples.takeNew().slice(0, FEW_SAMPLES))) this.#repeat(sample);
  }

  compareWith(copyFor: (cloud: Cloud) => Copy, order: Order, most: number): void {
    for (const sample of whileTimeLasts(order(this.#samples.all).slice(0, most))) {
      if (this.#differs(sample, copyFor(sample.cloud)))
        throw this.#error('keeps state between calls: a fresh copy gives another answer', sample);
    }
  }

  #repeat(sample: Sample): void {
    if (!this.#differs(sample, sample.cloud.copy)) return;
    const cause = 'it gave another answer to the same input, so it keeps state between calls or reads outside state';
    throw this.#error(`is not deterministic: ${cause}`, sample);
  }

  /** The clock stands still, so every call that reads it is tried at other times too. */
  #moveClock(sample: Sample): void {
    const count = this.#shifts < TESTED_AT_ONCE * SHIFTS_MS.length ? SHIFTS_MS.length : SHIFTS_OF_A_LATER_CALL;
    for (let tried = 0; tried < count; tried++) {
      const shiftMs = SHIFTS_MS[this.#shifts++ % SHIFTS_MS.length];
      if (this.#differs(sample, sample.cloud.copy, { ...QUIET, shiftMs }))
        throw this.#error('is not deterministic: its answer changes with the clock, or with outside state', sample);
    }
  }

  #differs(sample: Sample, copy: Copy, manner: Manner = QUIET): boolean {
    return JSON.stringify(this.#ask(sample, copy, manner).answer) !== sample.answer;
  }

  #ask(call: Call, copy: Copy, manner?: Manner): Answer {
    try {
      const reply = copy.ask(call.question, manner);
      if (reply.drew) throw this.#error('is not deterministic: it draws random numbers', call);
      return reply;
    } catch (error) {
      throw error instanceof Failed ? this.#error(error.message, call, error.details) : error;
    }
  }

  #error(what: string, { hosts, request }: Call, details: readonly string[] = []): PluginError {
    const { kind, name, origin } = this.#class;
    const hidden = hosts.length - MOST_HOSTS_SHOWN;
    const lines = [
      `The ${kind} "${name}" of ${shownOrigin(origin)} ${what}.`,
      ...details,
      'Its input:',
      ...hosts.slice(0, MOST_HOSTS_SHOWN).map((host) => inputLine('host', host)),
      ...(hidden > 0 ? [`  ... and ${hidden} more hosts`] : []),
      inputLine('request', request),
    ];
    return new PluginError(lines.map(printable).join('\n'));
  }
}
