// A blocking pipe to a Python that has imported Nova. A thread keeps one for each interpreter, since starting takes seconds.

import { basename, resolve } from 'node:path';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { InputError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { printable } from '../../base/printable.ts';
import type { RelayData, Relayed } from './protocol.ts';

/** Each copy of a user's code is a process. */
const MOST_COPIES = 32;
const ADVICE =
  'Python plugins need Nova: give --python, or "python" in the library, with victoria, zed, 2025.1 or the path of a Python that has Nova.';

const channels = new Map<string, Channel>();
let copiesMade = 0;

export class Channel {
  /** Nova's own, such as `26.2.2`. */
  readonly version: string;
  readonly #key: string;
  readonly #port: MessagePort;
  readonly #flag = new Int32Array(new SharedArrayBuffer(4));
  /** The one that was used longest ago comes first. */
  readonly #copies = new Set<number>();

  private constructor(python: string, key: string) {
    this.#key = key;
    const { port1, port2: port } = new MessageChannel();
    this.#port = port1;
    const workerData: RelayData = { python, port, flag: this.#flag };
    // By its path, as a thread runs the built file even when this one was loaded from source.
    new Worker(packagePath('dist', 'src/bridge/relay.js'), { workerData, transferList: [port], execArgv: [] }).unref();
    const greeting = this.#receive();
    if (typeof greeting !== 'string') {
      if ('refused' in greeting) throw new InputError(greeting.refused);
      throw new InputError(printable(`${python}: it ${greeting.ended} before it had imported Nova. ${ADVICE}`));
    }
    const { version, missing } = JSON.parse(greeting);
    if (missing !== undefined) throw new InputError(printable(`${python}: it cannot import ${missing}. ${ADVICE}`));
    this.version = version;
  }

  /** `python` is a release or an interpreter. */
  static to(python: string): Channel {
    const key = basename(python) === python ? python : resolve(python);
    const channel = channels.get(key) ?? new Channel(python, key);
    channels.set(key, channel);
    return channel;
  }

  /** The number of a copy that will start with its first command. */
  add(): number {
    const [oldest] = this.#copies;
    if (oldest !== undefined && this.#copies.size >= MOST_COPIES) this.end(oldest);
    this.#copies.add(++copiesMade);
    return copiesMade;
  }

  has(copy: number): boolean {
    return this.#copies.has(copy);
  }

  /** The command is JSON. */
  ask(copy: number, command: string): object {
    this.#copies.delete(copy);
    this.#copies.add(copy);
    this.#port.postMessage(`${copy} ${command}`);
    const reply = this.#receive();
    if (typeof reply === 'string') return JSON.parse(reply);
    channels.delete(this.#key);
    return { failed: `lost its Python, which ${'ended' in reply ? reply.ended : reply.refused}` };
  }

  end(copy: number): void {
    if (this.#copies.delete(copy)) this.#port.postMessage(`${copy} `);
  }

  #receive(): Relayed {
    for (;;) {
      Atomics.store(this.#flag, 0, 0);
      const received = receiveMessageOnPort(this.#port);
      if (received) return received.message;
      Atomics.wait(this.#flag, 0, 0);
    }
  }
}
