// Runs one of the system's programs, such as apt-get, to its end.

import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { causeOf } from '../base/files.ts';

export class ToolError extends Error {
  override readonly name = 'ToolError';
  /** Whether the program is not installed. */
  readonly isMissing: boolean;

  constructor(message: string, isMissing = false) {
    super(message);
    this.isMissing = isMissing;
  }
}

export interface ToolOptions {
  readonly signal?: AbortSignal;
  /** An open file that the program gets as its descriptor 3. */
  readonly lock?: number;
  /** Takes each line of its output. */
  readonly onLine?: (line: string) => void;
}

const MOST_ERROR_LINES = 6;

/** It settles only once the program has ended, even when it is aborted. */
export async function runTool(command: string, args: readonly string[], options: ToolOptions = {}): Promise<void> {
  const { signal, lock, onLine } = options;
  signal?.throwIfAborted();
  const child = spawn(command, args, { signal, stdio: ['ignore', 'pipe', 'pipe', lock ?? 'ignore'] });
  const complaints: string[] = [];
  let failure: NodeJS.ErrnoException | undefined;
  child.on('error', (error) => {
    failure = error;
  });
  if (child.stdout) createInterface(child.stdout).on('line', (line) => onLine?.(line));
  if (child.stderr) createInterface(child.stderr).on('line', (line) => complaints.push(line));
  await new Promise((resolve) => child.on('close', resolve));

  signal?.throwIfAborted();
  if (failure?.code === 'ENOENT') throw new ToolError(`${command} is not installed`, true);
  if (failure) throw new ToolError(`cannot run ${command}: ${causeOf(failure)}`);
  if (child.exitCode === 0) return;
  const ending = child.signalCode ? `was ended by ${child.signalCode}` : `failed with status ${child.exitCode}`;
  const said = complaints.filter((line) => line.trim() !== '').slice(-MOST_ERROR_LINES);
  throw new ToolError([`${command} ${ending}${said.length > 0 ? ':' : ''}`, ...said].join('\n  '));
}
