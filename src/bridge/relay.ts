// This thread starts the Python of a user's classes and holds its pipes, so that a step can wait for an answer.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { delimiter } from 'node:path';
import { createInterface } from 'node:readline';
import { workerData } from 'node:worker_threads';
import { InputError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import type { RelayData, Relayed } from '../plugins/python/protocol.ts';
import { findInterpreter } from './interpreter.ts';

const { python, port, flag }: RelayData = workerData;
/** Starts each of Python's replies. A wrapper script may print other lines. */
const MARK = 'novarace ';
/** Python times each call itself, so this is for one that hangs as it starts, or in native code. */
const MOST_SILENCE_S = 300;

function pass(message: Relayed): void {
  port.postMessage(message);
  Atomics.store(flag, 0, 1);
  Atomics.notify(flag, 0);
}

async function relay(): Promise<string> {
  // The main thread is waiting, and would print nothing for this one.
  const { command, args, env } = await findInterpreter(python, { onProgress: (line) => writeSync(2, `${line}\n`) });
  const PYTHONPATH = [env.PYTHONPATH, process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  // A group of its own keeps Ctrl-C from it. It ends when it finds its pipe closed.
  const child = spawn(command, [...args, packagePath('dist', 'src', 'bridge', 'puppet', 'plugin_main.py')], {
    env: { ...process.env, ...env, PYTHONPATH, PYTHONHASHSEED: '0' },
    stdio: ['pipe', 'pipe', 'inherit'],
    detached: true,
  });
  let isAwaited = true;
  let hasHung = false;
  const silence = setTimeout(() => {
    hasHung = isAwaited;
    if (hasHung) process.kill(-(child.pid as number), 'SIGKILL');
  }, MOST_SILENCE_S * 1000);
  child.stdin.on('error', () => {});
  port.on('message', (line: string) => {
    isAwaited ||= !line.endsWith(' ');
    silence.refresh();
    child.stdin.write(`${line}\n`);
  });
  createInterface(child.stdout).on('line', (line) => {
    if (!line.startsWith(MARK)) return;
    isAwaited = false;
    pass(line.slice(MARK.length));
  });
  const [status, signal] = await once(child, 'close').finally(() => clearTimeout(silence));
  return hasHung ? `gave no answer within ${MOST_SILENCE_S} s` : `ended with ${signal ?? `status ${status}`}`;
}

await relay().then(
  (ended) => pass({ ended }),
  (error: Error) =>
    pass(error instanceof InputError ? { refused: error.message } : { ended: `failed: ${error.message}` }),
);
port.close();
