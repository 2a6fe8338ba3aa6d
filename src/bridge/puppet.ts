// The process that runs Nova, and the pipe to it.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { InputError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { printable } from '../base/printable.ts';
import { PluginError } from '../plugins/plugin.ts';
import type { Interpreter } from './interpreter.ts';
import type { Command, Settled } from './protocol.ts';

/** Nova itself, or the bridge on this Nova, broke down. That says nothing of the scenario. */
export class NovaError extends Error {
  override readonly name = 'NovaError';
}

interface Reply extends Settled {
  readonly version?: string;
  readonly missing?: string;
  readonly refused?: string;
  readonly failed?: string;
  /** What a user's class has raised, with its traceback. */
  readonly plugin?: string;
}

const CHARACTERS_OF_LOG = 2000;

export class Puppet {
  /** Nova's own, such as `26.2.2`. */
  version = '';
  readonly #name: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #lines: AsyncIterator<string>;
  readonly #signal: AbortSignal | undefined;
  readonly #closed: Promise<unknown>;
  #log = '';

  private constructor({ name, command, args, env }: Interpreter, signal: AbortSignal | undefined) {
    this.#name = name;
    this.#signal = signal;
    // Nova iterates over sets. A group of its own keeps Ctrl-C from it, and lets `stop` reach its forks.
    this.#child = spawn(command, [...args, packagePath('dist', 'src', 'bridge', 'puppet', 'main.py')], {
      env: { ...process.env, ...env, PYTHONHASHSEED: '0' },
      detached: true,
    });
    this.#lines = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
    const note = (text: unknown): void => {
      this.#log = `${this.#log}${text}`.slice(-CHARACTERS_OF_LOG);
    };
    this.#child.stderr.on('data', note);
    this.#child.stdin.on('error', () => {});
    this.#closed = new Promise((resolve) => this.#child.on('error', note).on('close', resolve));
    process.on('exit', this.stop);
    signal?.addEventListener('abort', this.stop);
  }

  static async start(interpreter: Interpreter, signal?: AbortSignal): Promise<Puppet> {
    signal?.throwIfAborted();
    const puppet = new Puppet(interpreter, signal);
    try {
      const { version = '', missing } = await puppet.#read();
      if (missing !== undefined) throw new InputError(`it cannot import ${missing}`);
      puppet.version = version;
      return puppet;
    } catch (error) {
      puppet.stop();
      signal?.throwIfAborted();
      const { cause: log, message } = error as Error;
      const cause = String(log || message)
        .trim()
        .split('\n')
        .at(-1)
        ?.replace(/\.$/, '');
      throw new InputError(
        printable(
          `${interpreter.name}: Nova does not start, as ${error instanceof InputError ? cause : `the command says: ${cause}`}. Give victoria, zed, 2025.1, or a Python that can import Nova's tests and Placement, such as a checkout's .tox/functional/bin/python after "tox -e functional --notest".`,
        ),
      );
    }
  }

  ask(command: Command): Promise<Settled> {
    this.#child.stdin.write(`${JSON.stringify(command)}\n`);
    return this.#read();
  }

  /** If this process is killed instead, the puppet ends when it finds its pipe closed. */
  readonly stop = (): void => {
    process.off('exit', this.stop);
    this.#signal?.removeEventListener('abort', this.stop);
    const { pid, exitCode, signalCode } = this.#child;
    if (pid !== undefined && exitCode === null && signalCode === null && !this.#child.stdin.destroyed) {
      process.kill(-pid, 'SIGKILL');
    }
    this.#child.stdin.destroy();
  };

  async #read(): Promise<Reply> {
    const { value, done } = await this.#lines.next();
    this.#signal?.throwIfAborted();
    if (done) {
      await this.#closed;
      const lastWords = this.#log.trim().split('\n').at(-1);
      throw new NovaError(printable(`${this.#name} ended without an answer${lastWords ? `: ${lastWords}` : '.'}`), {
        cause: this.#log,
      });
    }
    const reply: Reply = JSON.parse(value);
    if (reply.refused) throw new InputError(printable(`Nova ${this.version} does not accept ${reply.refused}.`));
    if (reply.plugin) throw new PluginError(reply.plugin.split('\n').map(printable).join('\n'));
    if (reply.failed) {
      throw new NovaError(printable(`Nova ${this.version} broke down: ${reply.failed.trim().split('\n').at(-1)}`), {
        cause: reply.failed,
      });
    }
    return reply;
  }
}
