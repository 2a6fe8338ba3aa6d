import type { Trace } from '../trace/trace.ts';
import type { Ending } from './page/data.ts';

const FAILED = new Set(['ERROR', 'REJECTED', 'NOT_CREATED']);
const FAILED_MOVE = new Set(['error', 'failed']);

/** How each server stands after the last step. The events name servers as the steps do, which an outcome may not. */
export function endingsOf({ events }: Trace): Ending[] {
  const endings = new Map<string, Ending>();
  for (const [index, { servers = [] }] of events.entries()) {
    for (const { name, status, host, fault, migrations = [] } of servers) {
      const move = migrations.at(-1);
      const failedMove = move && FAILED_MOVE.has(move.status) ? `last ${move.type} failed` : null;
      const cause = fault ?? failedMove;
      const before = endings.get(name);
      const isSame = before?.status === status && before.cause === cause;
      const since = isSame ? before.since : index + 1;
      endings.set(name, { name, status, host, cause, since, failed: FAILED.has(status) });
    }
  }
  const byName = new Intl.Collator('en', { numeric: true }).compare;
  return [...endings.values()].sort((a, b) => byName(a.name, b.name));
}
