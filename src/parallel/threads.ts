import { Console } from 'node:console';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { InputError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { PluginError } from '../plugins/plugin.ts';
import type { PluginSet } from '../plugins/plugin-set.ts';
import { StepLimitError } from '../search/play.ts';

/** One of `count` equal parts of a search, counted from 1. */
export interface Shard {
  readonly index: number;
  readonly count: number;
}

export interface Progress {
  readonly done: number;
  /** `Infinity` if it is not known. */
  readonly total: number;
  readonly unit: 'run' | 'state';
}

/** How numbered runs are shared out, watched and stopped. */
export interface Workload {
  /** The runs are numbered from 0, over all shards. */
  readonly runs: number;
  readonly timeMs?: number;
  readonly jobs?: number;
  readonly shard?: Shard;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** Makes runs in one thread. Its result must survive a structured clone. */
export interface RunWorker<Result> {
  sample(run: number): void;
  result(): Result;
}

interface WorkerData<Task> {
  readonly task: Task;
  readonly pluginFiles: readonly string[];
  readonly share: Pick<Workload, 'runs' | 'shard'>;
  /** 64 bits wide, since a long search with many jobs passes 2^31 runs. */
  readonly counters: BigInt64Array;
}

/** A clone loses an error's class, so these cross by their place in this list. Any other keeps its stack. */
const KNOWN_ERRORS = [PluginError, InputError, StepLimitError] as const;

type WorkerReply = { readonly result: unknown } | { readonly kind: number; readonly message: string };

/** The slots of the counters that the threads share. */
const NEXT = 0;
const STOP = 1;
export const SLICE_MS = 50;
export const MOST_JOBS = 256;

const WHOLE: Shard = { index: 1, count: 1 };

/** How many of a search's first `runs` fall to this shard. */
export function runsOfShard(runs: number, { index, count }: Shard = WHOLE): number {
  return Math.max(0, Math.ceil((runs - index + 1) / count));
}

/** Takes the shard's next runs until told to stop or pause. Returns whether there may be more. */
function workThrough(
  worker: RunWorker<unknown>,
  { share, counters }: Pick<WorkerData<unknown>, 'share' | 'counters'>,
  pauseAt = Infinity,
): boolean {
  const { index, count } = share.shard ?? WHOLE;
  while (Atomics.load(counters, STOP) === 0n) {
    const run = Number(Atomics.add(counters, NEXT, 1n)) * count + index - 1;
    if (run >= share.runs) break;
    worker.sample(run);
    if (performance.now() >= pauseAt) return true;
  }
  return false;
}

function filesOf(plugins: PluginSet | undefined): string[] {
  return (plugins?.loaded ?? []).map(({ file }) => {
    if (file === undefined)
      throw new InputError('With more than one job, give plugins as paths: a thread cannot be sent a function.');
    return file;
  });
}

/** What the script of a thread calls: it makes runs until none is left, and sends back the result. */
export function serveInThread<Task>(
  workerFor: (task: Task, pluginFiles: readonly string[]) => RunWorker<unknown>,
): void {
  const data: WorkerData<Task> = workerData;
  // What a plugin logs must not end up in a command's JSON.
  globalThis.console = new Console(process.stderr);
  let reply: WorkerReply;
  try {
    const worker = workerFor(data.task, data.pluginFiles);
    workThrough(worker, data);
    reply = { result: worker.result() };
  } catch (error) {
    const kind = KNOWN_ERRORS.findIndex((Known) => error instanceof Known);
    if (kind === -1) throw error;
    reply = { kind, message: (error as Error).message };
  }
  parentPort?.postMessage(reply);
}

/** A pool would have nothing to do: each thread gets one task, and takes its runs from the shared counter. */
function startWorker<Result>(script: string, data: WorkerData<unknown>): Promise<Result> {
  // A thread runs the built file, even when this one was loaded from source.
  const worker = new Worker(packagePath('dist', script), { workerData: data, execArgv: [] });
  return new Promise((resolve, reject) => {
    worker.once('message', (reply: WorkerReply) => {
      if ('result' in reply) return resolve(reply.result as Result);
      reject(new (KNOWN_ERRORS[reply.kind] ?? Error)(reply.message));
    });
    worker.once('error', reject);
    worker.once('exit', (code) => reject(new Error(`a worker thread ended with code ${code}`)));
  });
}

/**
 * Shares the runs among this thread and `jobs - 1` others, and returns each one's result. A run depends only on its
 * number, so who makes it changes nothing.
 */
export async function shareOut<Result>(
  own: RunWorker<Result>,
  { script, task }: { readonly script: string; readonly task: unknown },
  plugins: PluginSet | undefined,
  workload: Workload,
): Promise<Result[]> {
  const { runs, shard, timeMs = Infinity, jobs = 1, signal, onProgress } = workload;
  const common = { share: { runs, shard }, counters: new BigInt64Array(new SharedArrayBuffer(16)) };
  const stop = (): unknown => Atomics.store(common.counters, STOP, 1n);
  const others = Promise.all(
    Array.from({ length: jobs - 1 }, () =>
      startWorker<Result>(script, { ...common, task, pluginFiles: filesOf(plugins) }),
    ),
  );
  others.catch(stop);
  const total = runsOfShard(runs, shard);
  const deadline = performance.now() + timeMs;
  try {
    while (workThrough(own, common, Math.min(performance.now() + SLICE_MS, deadline))) {
      onProgress?.({ done: Math.min(Number(Atomics.load(common.counters, NEXT)), total), total, unit: 'run' });
      await nextTurn();
      if (signal?.aborted || performance.now() >= deadline) break;
    }
  } finally {
    stop();
  }
  return [own.result(), ...(await others)];
}
