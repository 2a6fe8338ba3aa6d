import { Session } from 'node:inspector';
import { createContext, Script } from 'node:vm';
import { threadId, Worker } from 'node:worker_threads';
import { packagePath } from '../package.ts';
import { CALL, CONDEMNED, MOST_CPU_MS, type Watched } from './overdue.ts';

/** A piece of a plugin's code, about to run. */
interface Call {
  /** It throws only the errors that it wants to be seen. */
  run(): unknown;
  /** The error for having been cut short. `what` goes on from the plugin's name. */
  stopped(what: string): Error;
}

const OVERDUE = `did not return within ${MOST_CPU_MS / 1000} s, so it seems to loop`;
const ENTRY = 'novarace.stoppable';

const cells = new Int32Array(new SharedArrayBuffer(4));
const cleanUps: (() => void)[] = [];
let calls = 0;
let current: Call | undefined;
let attemptedExit: Error | undefined;
let hasPlugins = false;
let isStoppable = false;
let session: Session | undefined;
let watchdog: Worker | undefined;
let sandbox: { readonly script: Script; readonly context: { call?: Call } } | undefined;

/** A listener, unlike a replaced `process.exit`, also catches code that took the function earlier. */
function refuseExit(code: number): void {
  if (!current) return;
  // Node has marked the process as ending, and would run no more ticks.
  Reflect.set(process, '_exiting', false);
  attemptedExit = current.stopped(`called process.exit(${code})`);
  throw attemptedExit;
}

/** Until this is called, a program pays nothing for plugins. */
export function expectPlugins(): void {
  if (!hasPlugins) process.prependListener('exit', refuseExit);
  hasPlugins = true;
}

function withoutExit(call: Call): unknown {
  const { exitCode } = process;
  const outer = current;
  current = call;
  try {
    const result = underWatchdog(call);
    // The plugin may have caught what was thrown.
    if (!attemptedExit) return result;
  } catch (error) {
    if (!attemptedExit) throw error;
  } finally {
    current = outer;
  }
  const stopped = attemptedExit;
  attemptedExit = undefined;
  process.exitCode = exitCode;
  throw stopped;
}

function interruptibly(call: Call): unknown {
  sandbox ??= { script: new Script('call.run()'), context: createContext({}) };
  const { script, context } = sandbox;
  context.call = call;
  // node:vm takes the listeners off meanwhile, and a termination keeps it from putting them back.
  const listeners = process.rawListeners('SIGINT') as NodeJS.SignalsListener[];
  const putBack = (): void => {
    if (process.listenerCount('SIGINT') === 0) for (const listener of listeners) process.on('SIGINT', listener);
  };
  try {
    return withCleanUp(() => script.runInContext(context, { breakOnSigint: true, displayErrors: false }), putBack);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_INTERRUPTED') throw error;
    // The signal was meant for the program.
    process.kill(process.pid, 'SIGINT');
    throw call.stopped('was interrupted before it returned');
  }
}

function underWatchdog(call: Call): unknown {
  if (!watchdog) {
    const workerData: Watched = { cells, threadId };
    watchdog = new Worker(packagePath('dist', 'src/base/confine/watchdog.js'), { workerData, execArgv: [] });
    watchdog.unref();
  }
  const outer = cells[CALL] as number;
  calls = (calls % 2 ** 30) + 1;
  cells[CALL] = calls;
  try {
    return call.run();
  } finally {
    // The end of a condemned call is on its way, and must not strike anything else.
    if (Atomics.exchange(cells, CALL, outer) === CONDEMNED) for (;;);
  }
}

/**
 * Runs work that may call plugins. If one loops, the work is dropped, with no `finally` run, and this throws. A call
 * outside such work gets a boundary of its own, so wrapping many calls only saves time.
 */
export function stoppable<Result>(work: () => Result): Result {
  if (isStoppable || !hasPlugins) return work();
  if (!session) {
    session = new Session();
    session.connect();
  }
  let finish: (() => Result) | undefined;
  Reflect.set(process, Symbol.for(ENTRY), () => {
    try {
      const result = work();
      finish = () => result;
    } catch (error) {
      finish = () => {
        throw error;
      };
    }
  });
  // A termination unwinds as far as the inspector's own evaluation, which is synchronous and needs no timer.
  isStoppable = true;
  session.post('Runtime.evaluate', { expression: `process[Symbol.for('${ENTRY}')]()` });
  isStoppable = false;
  Reflect.set(process, Symbol.for(ENTRY), undefined);
  if (finish) return finish();
  const looping = current;
  current = undefined;
  cells[CALL] = 0;
  while (cleanUps.length > 0) cleanUps.pop()?.();
  throw looping?.stopped(OVERDUE) ?? new Error('the inspector did not finish an evaluation');
}

/** A `finally` that also runs when the work is dropped. */
export function withCleanUp<Result>(work: () => Result, cleanUp: () => void): Result {
  cleanUps.push(cleanUp);
  try {
    return work();
  } finally {
    cleanUps.pop()?.();
  }
}

/** Runs a plugin's code, and throws if it exits, loops or meets Ctrl-C. It starts a thread each time. */
export function confined(call: Call): unknown {
  return confinedCheaply(threadId === 0 ? { ...call, run: () => interruptibly(call) } : call);
}

/** As `confined`, for the many calls of a search. Ctrl-C has to wait until the call has ended or been stopped. */
export function confinedCheaply(call: Call): unknown {
  return isStoppable ? withoutExit(call) : stoppable(() => withoutExit(call));
}
