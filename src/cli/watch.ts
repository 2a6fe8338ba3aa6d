import { counted } from '../base/words.ts';
import type { Progress, Workload } from '../parallel/threads.ts';

const QUIET_MS = 700;
const REDRAW_MS = 200;
const CLEAR_LINE = '\r\u001b[K';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;
/** `npx` and `timeout` pass on a signal that the whole process group got as well, so one can arrive twice. */
const ECHO_MS = 50;

/** Runs long work with progress on a terminal. The first signal asks it to stop and report; a second ends the process. */
export async function watched<Result>(
  work: (watch: Pick<Workload, 'signal' | 'onProgress'>) => Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  const interrupt = new AbortController();
  let drawnAt: number | undefined;
  const draw = (text: string): void => {
    const { isTTY, columns } = process.stderr;
    // A line that wrapped could not be cleared.
    if (isTTY && process.env.TERM !== 'dumb') process.stderr.write(CLEAR_LINE + text.slice(0, (columns || 80) - 1));
  };
  const onProgress = ({ done, total, unit, stage }: Progress): void => {
    const now = performance.now();
    if (now - started < QUIET_MS || now - (drawnAt ?? 0) < REDRAW_MS || interrupt.signal.aborted) return;
    drawnAt = now;
    const share = total === Infinity ? '' : ` (${Math.floor((100 * done) / total)}%)`;
    draw(
      `${counted(done, unit)}${share} in ${Math.round((now - started) / 1000)} s${stage ? `, ${stage}` : ''}. Ctrl-C stops and reports.`,
    );
  };
  // With no listener the system ends the process, even while this thread is busy.
  const stopListening = (): void => {
    for (const name of SIGNALS) process.off(name, onSignal);
  };
  let echo: NodeJS.Timeout | undefined;
  const onSignal = (): void => {
    echo ??= setTimeout(() => {
      stopListening();
      interrupt.abort();
      draw('Stopping, and saving what was found. Another Ctrl-C ends at once.');
    }, ECHO_MS);
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work({ signal: interrupt.signal, onProgress });
  } finally {
    clearTimeout(echo);
    stopListening();
    if (drawnAt !== undefined || interrupt.signal.aborted) draw('');
  }
}
