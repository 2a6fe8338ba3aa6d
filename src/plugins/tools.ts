// Turns a hook with its tools into a pure function of plain data, which a guard can call again like a filter.

import { inspect } from 'node:util';
import { z } from 'zod';
import type { Attempt, MadeChoice, Turn, Write } from '../../actors/hook-calls.ts';
import { type Guard, Unusable, type Work } from './guard.ts';
import type { Json, PluginTools, PluginTopology } from './plugin.ts';

/** More than this in one call is taken for a loop. */
const MOST_CHOICES = 1000;

/** What a call gets through its tools. `stored` is filled in as the first call reads the world. */
interface Inputs {
  readonly stored: Write[];
  readonly choices: readonly MadeChoice[];
}

const readers = new WeakMap<Inputs, Turn['read']>();

const NEEDS_CHOICE = Symbol('the search has yet to make this choice');
const json = z.json();

function textOf(value: unknown, what: string): string {
  if (json.safeParse(value).success) return JSON.stringify(value);
  throw new Unusable(`gave ${what} ${inspect(value, { depth: 1 })}, which is not plain JSON`);
}

function keyOf(key: unknown): string {
  if (typeof key === 'string') return key;
  throw new Unusable(`used the key ${inspect(key, { depth: 0 })}, but a key must be a string`);
}

/** A trace names a choice by its option, so that it still replays if the options change their order. */
function labelsOf(options: unknown): string[] {
  if (!Array.isArray(options) || options.length === 0)
    throw new Unusable('must give choose a list of one or more options');
  const areNames = options.every((option) => typeof option === 'string');
  return areNames ? options : options.map((option) => textOf(option, 'choose the option'));
}

class Tools implements PluginTools {
  readonly topology: PluginTopology;
  readonly #inputs: Inputs;
  readonly #reads = new Map<string, string | null>();
  readonly #writes = new Map<string, string | null>();
  #chosen = 0;
  #asks: Attempt<never> | undefined;

  constructor(inputs: Inputs, topology: PluginTopology) {
    this.#inputs = inputs;
    this.topology = topology;
  }

  get = <Value extends Json>(key: string): Value | undefined => {
    if (!this.#writes.has(keyOf(key)) && !this.#reads.has(key)) this.#reads.set(key, this.#stored(key));
    const text = (this.#writes.has(key) ? this.#writes : this.#reads).get(key);
    return text ? JSON.parse(text) : undefined;
  };

  set = (key: string, value: Json | undefined): void => {
    this.#writes.set(keyOf(key), value === undefined ? null : textOf(value, 'set the value'));
  };

  choose = <Option extends Json>(options: readonly Option[]): Option => {
    const labels = labelsOf(options);
    const distinct = [...new Set(labels)];
    if (distinct.length === 1) return options[0] as Option;
    if (this.#chosen >= MOST_CHOICES) throw new Unusable(`made more than ${MOST_CHOICES} choices in one call`);
    const made = this.#inputs.choices[this.#chosen];
    // What the hook reads may have changed since that choice, and its options with it.
    if (this.#asks || !made || JSON.stringify(made.options) !== JSON.stringify(distinct)) {
      this.#asks ??= { asks: distinct, kept: this.#chosen };
      throw NEEDS_CHOICE;
    }
    this.#chosen++;
    return options[labels.indexOf(made.picked)] as Option;
  };

  #stored(key: string): string | null {
    const read = readers.get(this.#inputs);
    const known = this.#inputs.stored.find(([each]) => each === key);
    if (known || !read) return known?.[1] ?? null;
    const text = read(key);
    this.#inputs.stored.push([key, text]);
    return text;
  }

  /** Whatever the hook does after an open choice is dropped, even if it catches the exception. */
  static attempt(inputs: Inputs, topology: PluginTopology, call: (tools: PluginTools) => unknown): Attempt<unknown> {
    const tools = new Tools(inputs, topology);
    try {
      const result = call(tools);
      return tools.#asks ?? { result, reads: [...tools.#reads], writes: [...tools.#writes] };
    } catch (error) {
      if (tools.#asks) return tools.#asks;
      throw error;
    }
  }
}

/** `check` gives the hook's result as plain data, and throws if it is unusable. The answer is text, so that it compares. */
export function withTools<Subject>(
  hook: (subject: Subject, request: never, tools: PluginTools) => unknown,
  check: (result: unknown, subject: Subject) => unknown,
): Work {
  return (subject: Subject, request: never, inputs: Inputs, topology: PluginTopology) => {
    const own = (Array.isArray(subject) ? [...subject] : subject) as Subject;
    const tried = Tools.attempt(inputs, topology, (tools) => hook(own, request, tools));
    if ('asks' in tried) return JSON.stringify(tried);
    return tried.result instanceof Promise
      ? tried.result
      : JSON.stringify({ ...tried, result: check(tried.result, subject) });
  };
}

export function takeTurn<Result>(
  guard: Guard,
  subject: unknown,
  request: unknown,
  { read, choices }: Turn,
  topology: PluginTopology,
): Attempt<Result> {
  // A guard leaves the inside of a frozen object alone.
  const inputs: Inputs = Object.freeze({ stored: [], choices });
  readers.set(inputs, read);
  const answer = guard.call(subject, request, inputs, topology);
  readers.delete(inputs);
  return JSON.parse(answer as string);
}
