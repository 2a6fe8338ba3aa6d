import { counted } from '../base/words.ts';
import type { Progress, Workload } from '../parallel/threads.ts';

const QUIET_MS = 700;
const REDRAW_MS = 200;
const CLEAR_LINE = '\r\u001b[K';

/** Runs long work with progress on a terminal. The first Ctrl-C asks it to stop and report; a second ends the process. */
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
  const onProgress = ({ done, total, unit }: Progress): void => {
    const now = performance.now();
    if (now - started < QUIET_MS || now - (drawnAt ?? 0) < REDRAW_MS || interrupt.signal.aborted) return;
    drawnAt = now;
    const share = total === Infinity ? '' : ` (${Math.floor((100 * done) / total)}%)`;
    draw(`${counted(done, unit)}${share} in ${Math.round((now - started) / 1000)} s. Ctrl-C stops and reports.`);
  };
  const onInterrupt = (): void => {
    interrupt.abort();
    draw('Stopping, and shrinking what was found...');
  };
  process.once('SIGINT', onInterrupt);
  try {
    return await work({ signal: interrupt.signal, onProgress });
  } finally {
    process.off('SIGINT', onInterrupt);
    if (drawnAt !== undefined || interrupt.signal.aborted) draw('');
  }
}
