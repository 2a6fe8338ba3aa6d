import { inspect } from 'node:util';
import { confined, confinedCheaply, stoppable } from '../base/confine/confine.ts';
import { printable } from '../base/printable.ts';
import { hiddenInput } from './determinism.ts';
import { deepFreeze } from './freeze.ts';
import { type Order, type Sample, swayedByOrder } from './memory.ts';
import { PluginError } from './plugin.ts';
import { Samples, TEST_MS, TESTED_AT_ONCE, whileTimeLasts } from './samples.ts';

const KEEPS_STATE = 'keeps state between calls';
const MOST_INPUT_CHARACTERS = 1_500;

export interface Contract {
  /** Such as `filter "OnePerRack" of racks.ts`. */
  readonly label: string;
  /** The names of the arguments to show. The topology, which comes last, is not shown. */
  readonly shown: readonly string[];
  readonly expected: string;
  accepts(result: unknown): boolean;
}

/** Thrown from within a call, with what the plugin did wrong, as in "returned 3". */
export class Unusable extends Error {}

export type Work = (...args: never[]) => unknown;

export function inputLine(name: string, value: unknown): string {
  const text = JSON.stringify(value);
  return `  ${name}: ${text.length > MOST_INPUT_CHARACTERS ? `${text.slice(0, MOST_INPUT_CHARACTERS)}...` : text}`;
}

/** Calls one function of a plugin on frozen data, checks what it returns, and keeps samples to test it again. */
export class Guard {
  readonly #contract: Contract;
  readonly #work: Work;
  readonly #samples = new Samples<Sample>();
  #testedAtOnceMs = 0;

  constructor(contract: Contract, work: Work) {
    this.#contract = contract;
    this.#work = work;
  }

  get hasNewSamples(): boolean {
    return this.#samples.hasNew;
  }

  call(...args: readonly unknown[]): unknown {
    for (const arg of args) deepFreeze(arg);
    const isEarly = this.#samples.calls < TESTED_AT_ONCE;
    const answer = this.#invoke(args, this.#work, isEarly ? confined : confinedCheaply);
    if (isEarly && this.#testedAtOnceMs < TEST_MS) {
      const started = performance.now();
      stoppable(() => this.#repeat({ args, answer }));
      this.#testedAtOnceMs += performance.now() - started;
    }
    this.#samples.keep({ args, answer });
    return answer;
  }

  /** The transition table asks a plugin each question only once, which would hide one that changes its mind. */
  repeatSamples(): void {
    for (const sample of whileTimeLasts(this.#samples.takeNew())) this.#repeat(sample);
  }

  /** `copy` is the same function from a plugin that was loaded anew. */
  compareWith(copy: Work, order: Order): void {
    for (const { args, answer } of whileTimeLasts(order(this.#samples.all))) {
      const fresh = this.#invoke(args, copy);
      if (Object.is(fresh, answer)) continue;
      throw this.#error(
        `${KEEPS_STATE}: it returned ${inspect(answer)}, but a fresh copy returns ${inspect(fresh)}`,
        args,
      );
    }
  }

  probeOrder(): void {
    const samples: Sample[] = [];
    // Asking once more finds how many questions a trial has time for.
    for (const sample of whileTimeLasts(this.#samples.all)) {
      this.#invoke(sample.args);
      samples.push(sample);
    }
    const swayed = swayedByOrder(samples, (args) => {
      try {
        return this.#invoke(args);
      } catch {
        // A pure function may well refuse names that it does not know.
        return PluginError;
      }
    });
    if (swayed) throw this.#error(`${KEEPS_STATE}: its answer depends on the order of the calls`, swayed.args);
  }

  #invoke(args: readonly unknown[], work = this.#work, confine = confinedCheaply): unknown {
    const run = (): unknown => {
      try {
        return work(...(args as never[]));
      } catch (error) {
        if (error instanceof Unusable) throw this.#error(error.message, args);
        const thrown = error instanceof Error ? `${error.name}: ${error.message}` : inspect(error);
        throw this.#error(`threw ${thrown}`, args, error);
      }
    };
    const result = confine({ run, stopped: (what) => this.#error(what, args) });
    if (result instanceof Promise) {
      result.catch(() => {});
      throw this.#error('returned a promise, but it must be synchronous', args);
    }
    if (this.#contract.accepts(result)) return result;
    throw this.#error(`returned ${inspect(result, { depth: 0 })}, but it must return ${this.#contract.expected}`, args);
  }

  #repeat({ args, answer }: Sample): void {
    const cause = hiddenInput(() => this.#invoke(args), answer);
    if (cause) throw this.#error(`is not deterministic: ${cause}`, args);
  }

  #error(what: string, args: readonly unknown[], cause?: unknown): PluginError {
    const inputs = this.#contract.shown.map((name, index) => inputLine(name, args[index]));
    return new PluginError([`The ${this.#contract.label} ${what}. Its input:`, ...inputs].map(printable).join('\n'), {
      cause,
    });
  }
}
