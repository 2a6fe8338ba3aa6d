// One copy of a user's Python, and what its failures mean.

import { isAbsolute, relative } from 'node:path';
import { MOST_CPU_MS, MOST_WAIT_MS } from '../../base/confine/overdue.ts';
import { InputError } from '../../base/errors.ts';
import { printable } from '../../base/printable.ts';
import { PluginError } from '../plugin.ts';
import { Channel } from './channel.ts';
import type { Answer, Description, Failure, Setting, Sources } from './protocol.ts';

/** An import may have to compile much of Nova. */
const MOST_LOAD_CPU_S = 30;
/** Making Nova's objects for thousands of hosts takes seconds of its own. */
const CHARACTERS_A_SECOND = 100_000;
const SERVED = "Only a host's aggregates, zone and traits can be looked up, since the model serves those.";

export const shownOrigin = (origin: string): string => (isAbsolute(origin) ? relative('.', origin) : origin);

/** What went wrong, as it goes on from the name of a class, with the lines that show where. */
export class Failed extends Error {
  readonly details: readonly string[];

  constructor({ unsupported, failed, unreadable, traceback }: Failure) {
    super(unsupported === undefined ? (failed ?? unreadable) : `${unsupported}, which is unsupported`);
    this.details = [...(unsupported === undefined ? [] : [SERVED]), ...(traceback?.split('\n') ?? [])];
  }
}

const isFailure = (reply: object): reply is Failure =>
  ['failed', 'unsupported', 'unreadable'].some((key) => key in reply);

export interface Opening extends Sources {
  readonly options: readonly Setting[];
  readonly fleet?: object;
}

export interface Manner {
  readonly shiftMs?: number;
  /** What it prints is dropped. */
  readonly quiet?: boolean;
}

/** It is started when it is needed, and again if it has been ended meanwhile. */
export class Copy {
  readonly #python: string;
  readonly #opening: Opening;
  #running: { readonly channel: Channel; readonly number: number } | undefined;

  constructor(python: string, opening: Opening) {
    this.#python = python;
    this.#opening = opening;
  }

  describe(): Description {
    try {
      return this.#open(true) as Description;
    } finally {
      this.end();
    }
  }

  /** @throws Failed */
  ask(question: string, manner: Manner = {}): Answer {
    if (!this.#running?.channel.has(this.#running.number)) this.#open(false);
    const cpuSeconds = MOST_CPU_MS / 1000 + Math.floor(question.length / CHARACTERS_A_SECOND);
    const limits = { ...manner, cpuSeconds, waitSeconds: MOST_WAIT_MS / 1000 };
    const reply = this.#send(`{"question":${question},${JSON.stringify(limits).slice(1)}`);
    if (isFailure(reply)) throw new Failed(reply);
    return reply as Answer;
  }

  end(): void {
    this.#running?.channel.end(this.#running.number);
  }

  #send(command: string): object {
    const reply = this.#running?.channel.ask(this.#running.number, command) as object;
    if (isFailure(reply)) this.end();
    return reply;
  }

  #open(describe: boolean): object {
    const channel = Channel.to(this.#python);
    this.#running = { channel, number: channel.add() };
    const limits = { cpuSeconds: MOST_LOAD_CPU_S, waitSeconds: MOST_WAIT_MS / 1000 };
    const reply = this.#send(JSON.stringify({ open: this.#opening, describe, quiet: !describe, ...limits }));
    if (!isFailure(reply)) return reply;
    const { files, classes } = this.#opening;
    const place = (reply.origin ? [reply.origin] : [...files, ...classes]).map(shownOrigin).join(', ');
    if (reply.unreadable !== undefined)
      throw new InputError(printable(`${place}: ${this.#python} could not load it: ${reply.unreadable}.`));
    const { message, details } = new Failed(reply);
    throw new PluginError([`${place}: as it was loaded, the plugin ${message}.`, ...details].map(printable).join('\n'));
  }
}
