import { once } from 'node:events';
import { Session } from 'node:inspector/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { workerData } from 'node:worker_threads';
import { CALL, CONDEMNED, isOverdue, type Watched } from './overdue.ts';

// This thread watches another's calls of plugins, and has V8 terminate one that is overdue.

const { cells, threadId }: Watched = workerData;
const LOOK_MS = 250;
const TERMINATE = 'Runtime.terminateExecution';

/** A session reaches only the main thread, which passes a message on to a worker. */
async function terminateWorker(session: Session): Promise<void> {
  const sessionId = await new Promise<string>((resolve) => {
    session.on('NodeWorker.attachedToWorker', ({ params }) => {
      if (params.workerInfo.title.toLowerCase().startsWith(`[worker ${threadId}]`)) resolve(params.sessionId);
    });
    void session.post('NodeWorker.enable', { waitForDebuggerOnStart: false });
  });
  const answered = once(session, 'NodeWorker.receivedMessageFromWorker');
  await session.post('NodeWorker.sendMessageToWorker', {
    sessionId,
    message: JSON.stringify({ id: 1, method: TERMINATE }),
  });
  await answered;
}

async function end(call: number): Promise<void> {
  // A call that returns after all finds this, and waits for its end.
  if (Atomics.compareExchange(cells, CALL, call, CONDEMNED) !== call) return;
  const session = new Session();
  session.connectToMainThread();
  await (threadId === 0 ? session.post(TERMINATE) : terminateWorker(session));
  session.disconnect();
}

async function watch(): Promise<never> {
  for (;;) {
    const call = Atomics.load(cells, CALL);
    const since = process.cpuUsage();
    // Counting looks, not reading the clock, leaves out the time for which the process was suspended.
    let waitedMs = 0;
    do {
      await sleep(LOOK_MS);
      waitedMs += LOOK_MS;
    } while (call !== 0 && Atomics.load(cells, CALL) === call && !isOverdue(waitedMs, since));
    if (call > 0) await end(call);
  }
}

// An inspector session does not keep a thread alive.
setInterval(() => {}, 2 ** 30);
void watch();
