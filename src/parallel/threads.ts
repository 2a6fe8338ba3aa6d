import { Console } from 'node:console';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { InputError } from '../base/errors.ts';
import { packagePath } from '../base/package.ts';
import { PluginError } from '../plugins/plugin.ts';
import { guarded, type PluginSet, type PluginSetup } from '../plugins/plugin-set.ts';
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
  /** Where there is no total: how far it has got, in words. */
  readonly stage?: string;
}

/** How numbered runs are shared out, watched and stopped. */
export interface Workload {
  /** The runs are numbered from 0, over all shards. */
  readonly runs: number;
  readonly timeMs?: number;
  /** How much of that time to leave over, once a thread has found something. */
  readonly spareMs?: number;
  /** How long the runs in progress may go on after that time, while none has ended or found anything. */
  readonly overtimeMs?: number;
  readonly jobs?: number;
  readonly shard?: Shard;
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => void;
}

/** Makes runs in one thread. Its result must survive a structured clone. */
export interface RunWorker<Result> {
  /** Makes a run, with pauses at which it can be given up. */
  slices(run: number): Iterable<unknown>;
  readonly hasFound?: boolean;
  result(): Result;
}

interface WorkerData<Task> {
  readonly task: Task;
  /** For each set of plugins. */
  readonly plugins: readonly { readonly files: readonly string[]; readonly setup: PluginSetup }[];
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
const FOUND = 2;
const ENDED = 3;
/** The values of `STOP` other than 0: begin no more runs, and give up those in progress as well. */
const FINISH = 1n;
const ABANDON = 2n;
export const SLICE_MS = 50;
export const MOST_JOBS = 256;

const WHOLE: Shard = { index: 1, count: 1 };

/** How many of a search's first `runs` fall to this shard. */
export function runsOfShard(runs: number, { index, count }: Shard = WHOLE): number {
  return Math.max(0, Math.ceil((runs - index + 1) / count));
}

/** Takes the shard's next runs until none is left or it is told to stop. It pauses within and after each. */
function* workThrough(
  worker: RunWorker<unknown>,
  { share, counters }: Pick<WorkerData<unknown>, 'share' | 'counters'>,
): Generator<void, void, void> {
  const { index, count } = share.shard ?? WHOLE;
  const tell = (): unknown => worker.hasFound && Atomics.store(counters, FOUND, 1n);
  while (Atomics.load(counters, STOP) === 0n) {
    const run = Number(Atomics.add(counters, NEXT, 1n)) * count + index - 1;
    if (run >= share.runs) return;
    for (const _ of worker.slices(run)) {
      yield void tell();
      if (Atomics.load(counters, STOP) === ABANDON) return;
    }
    Atomics.store(counters, ENDED, 1n);
    yield void tell();
  }
}

function filesOf(plugins: PluginSet): string[] {
  return plugins.loaded.map(({ file }) => {
    if (file === undefined)
      throw new InputError('With more than one job, give plugins as paths: a thread cannot be sent a function.');
    return file;
  });
}

function guardedByAll<Result>([first, ...others]: readonly PluginSet[], work: () => Result): Result {
  return first ? guarded(first, () => guardedByAll(others, work)) : work();
}

/** What the script of a thread calls: it makes runs until none is left, and sends back the result. */
export function serveInThread<Task>(
  load: (pluginFiles: readonly string[], setup: PluginSetup) => PluginSet,
  workerFor: (task: Task, plugins: readonly PluginSet[]) => RunWorker<unknown>,
): void {
  const data: WorkerData<Task> = workerData;
  // What a plugin logs must not end up in a command's JSON.
  globalThis.console = new Console(process.stderr);
  let reply: WorkerReply;
  try {
    const plugins = data.plugins.map(({ files, setup }) => load(files, setup));
    const worker = workerFor(data.task, plugins);
    guardedByAll(plugins, () => {
      for (const _ of workThrough(worker, data));
    });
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
  plugins: readonly PluginSet[],
  workload: Workload,
): Promise<Result[]> {
  const { runs, shard, timeMs = Infinity, spareMs = 0, overtimeMs = 0, jobs = 1, signal, onProgress } = workload;
  const counters = new BigInt64Array(new SharedArrayBuffer(32));
  const common = { share: { runs, shard }, counters };
  const abandon = (): unknown => Atomics.store(counters, STOP, ABANDON);
  const others = Promise.all(
    Array.from({ length: jobs - 1 }, () =>
      startWorker<Result>(script, {
        ...common,
        task,
        plugins: plugins.map((each) => ({ files: filesOf(each), setup: each.setup })),
      }),
    ),
  );
  others.catch(abandon);
  const total = runsOfShard(runs, shard);
  const started = performance.now();
  const deadline = (): number => started + Math.max(timeMs - (Atomics.load(counters, FOUND) === 0n ? 0 : spareMs), 0);
  const enforceLimits = (): void => {
    const lateMs = performance.now() - deadline();
    const hasResult = Atomics.load(counters, ENDED) + Atomics.load(counters, FOUND) > 0n;
    if (signal?.aborted || lateMs >= (hasResult ? 0 : overtimeMs)) abandon();
    else if (lateMs >= 0) Atomics.compareExchange(counters, STOP, 0n, FINISH);
  };
  // The other threads may still be in long runs when this one has none left.
  const timer = setInterval(enforceLimits, SLICE_MS);
  try {
    let pauseAt = Math.min(started + SLICE_MS, deadline());
    const work = workThrough(own, common);
    const hasMoreAfterSlice = (): boolean => {
      while (!work.next().done) if (performance.now() >= pauseAt) return true;
      return false;
    };
    while (guardedByAll(plugins, hasMoreAfterSlice)) {
      onProgress?.({ done: Math.min(Number(Atomics.load(counters, NEXT)), total), total, unit: 'run' });
      await nextTurn();
      enforceLimits();
      pauseAt = Math.min(performance.now() + SLICE_MS, deadline());
    }
    return [own.result(), ...(await others)];
  } finally {
    clearInterval(timer);
    abandon();
  }
}
