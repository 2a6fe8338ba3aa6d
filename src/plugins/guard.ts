import { inspect } from 'node:util';
import { printable } from '../base/printable.ts';
import { hiddenInput } from './determinism.ts';
import { PluginError } from './plugin.ts';

/** The first calls are tested at once, so that a random plugin stops the search before it can confuse it. */
const TESTED_AT_ONCE = 8;
const MOST_KEPT = 256;
const MOST_INPUT_CHARACTERS = 1_500;

export function deepFreeze<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  for (const inner of Object.values(Object.freeze(value))) deepFreeze(inner);
  return value;
}

export interface Contract {
  /** Such as `filter "OnePerRack" of racks.ts`. */
  readonly label: string;
  /** The names of the arguments to show. The topology, which comes last, is not shown. */
  readonly shown: readonly string[];
  readonly expected: string;
  accepts(result: unknown): boolean;
}

/** Calls one function of a plugin on frozen data, checks what it returns, and keeps samples to test it again. */
export class Guard {
  readonly #contract: Contract;
  readonly #work: (...args: never[]) => unknown;
  #samples: { readonly args: readonly unknown[]; readonly answer: unknown }[] = [];
  #calls = 0;
  #stride = 1;

  constructor(contract: Contract, work: (...args: never[]) => unknown) {
    this.#contract = contract;
    this.#work = work;
  }

  call(...args: readonly unknown[]): unknown {
    for (const arg of args) deepFreeze(arg);
    const answer = this.#invoke(args);
    if (this.#calls < TESTED_AT_ONCE) this.#test(args, answer);
    if (this.#calls++ % this.#stride === 0 && this.#samples.push({ args, answer }) >= MOST_KEPT) {
      // Thinning keeps the samples spread over the whole search in bounded memory.
      this.#samples = this.#samples.filter((_, index) => index % 2 === 0);
      this.#stride *= 2;
    }
    return answer;
  }

  /** The transition table asks a plugin each question only once, which would hide one that changes its mind. */
  verify(): void {
    for (const { args, answer } of this.#samples.splice(0)) this.#test(args, answer);
  }

  #invoke(args: readonly unknown[]): unknown {
    let result: unknown;
    try {
      result = this.#work(...(args as never[]));
    } catch (error) {
      throw this.#error(
        `threw ${error instanceof Error ? `${error.name}: ${error.message}` : inspect(error)}`,
        args,
        error,
      );
    }
    if (result instanceof Promise) {
      result.catch(() => {});
      throw this.#error('returned a promise, but it must be synchronous', args);
    }
    if (this.#contract.accepts(result)) return result;
    throw this.#error(`returned ${inspect(result, { depth: 0 })}, but it must return ${this.#contract.expected}`, args);
  }

  #test(args: readonly unknown[], answer: unknown): void {
    const cause = hiddenInput(() => this.#invoke(args), answer);
    if (cause) throw this.#error(`is not deterministic: ${cause}`, args);
  }

  #error(what: string, args: readonly unknown[], cause?: unknown): PluginError {
    const inputs = this.#contract.shown.map((name, index) => {
      const text = JSON.stringify(args[index]);
      return `  ${name}: ${text.length > MOST_INPUT_CHARACTERS ? `${text.slice(0, MOST_INPUT_CHARACTERS)}...` : text}`;
    });
    return new PluginError([`The ${this.#contract.label} ${what}. Its input:`, ...inputs].map(printable).join('\n'), {
      cause,
    });
  }
}
