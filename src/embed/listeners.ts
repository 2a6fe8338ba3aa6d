import { inspect } from 'node:util';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import type { Warn } from '../scenario/warnings.ts';
import type { CloudEvents } from './cloud.ts';

type Listener = (event: never) => unknown;

const EVENTS = ['server', 'violation', 'driverError'] satisfies (keyof CloudEvents)[];
const MOST_CHARACTERS = 2_000;

/** Users' code may throw anything, even an object that throws when it is read. */
export function messageOf(thrown: unknown): string {
  try {
    const message = typeof thrown === 'string' ? thrown : (thrown as Error | null | undefined)?.message;
    return (typeof message === 'string' && message !== '' ? message : inspect(thrown)).slice(0, MOST_CHARACTERS);
  } catch {
    return 'an error that cannot be read';
  }
}

/** Calls users' listeners between steps, so that nothing that they do or throw can reach into one. */
export class Listeners {
  readonly #byEvent = new Map<string, Set<Listener>>(EVENTS.map((name) => [name, new Set()]));
  readonly #warn: Warn;

  constructor(warn: Warn) {
    this.#warn = warn;
  }

  add(name: string, listener: Listener): () => void {
    const listeners = this.#byEvent.get(name);
    if (!listeners) throw new InputError(`on(): ${unknownName('event', String(name), EVENTS)}`);
    if (typeof listener !== 'function') throw new InputError('on(): the second argument must be a function.');
    // A function that is added twice is removed once by each.
    const own: Listener = (event) => listener(event);
    listeners.add(own);
    return () => void listeners.delete(own);
  }

  /** Each listener gets an event of its own making, which it is free to change. */
  emit<Name extends keyof CloudEvents>(name: Name, make: () => CloudEvents[Name]): void {
    // The first step is taken before anyone can listen, so the listeners are looked up only now.
    queueMicrotask(() => {
      const listeners = this.#byEvent.get(name) as Set<Listener>;
      for (const listener of [...listeners]) if (listeners.has(listener)) void this.#call(name, listener, make());
    });
  }

  async #call(name: string, listener: Listener, event: unknown): Promise<void> {
    try {
      await listener(event as never);
    } catch (error) {
      this.#warn([printable(`A listener for "${name}" threw, and the cloud carries on: ${messageOf(error)}`)]);
    }
  }
}
