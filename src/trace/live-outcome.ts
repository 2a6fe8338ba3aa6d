// The model knows a server by an id that no other has, as Nova does. A live cloud's user knows it by a name.

import type { Outcome, ServerOutcome } from './outcome.ts';
import type { StepOptions } from './trace.ts';

export const wasNeverMade = (status: string | undefined): boolean => status === 'REJECTED' || status === 'NOT_CREATED';

export const isGone = (status: string | undefined): boolean => status === 'DELETED' || wasNeverMade(status);

/** Has the latest server of each name under that name, and the driver's errors. An earlier one shows only if it is back. */
export function liveOutcome(outcome: Outcome, { names = {}, driverFaults = {} }: StepOptions = {}): Outcome {
  const [renamed, faults] = [new Map(Object.entries(names)), new Map(Object.entries(driverFaults))];
  if (renamed.size + faults.size === 0) return outcome;
  const nameOf = (id: string): string => renamed.get(id) ?? id;
  const latest = new Map(Object.keys(outcome.servers).map((id) => [nameOf(id), id]));
  const isLatest = (id: string): boolean => latest.get(nameOf(id)) === id;
  const shown = (id: string): string => (isLatest(id) ? nameOf(id) : renamed.has(id) ? id : `${id}@1`);
  const withFault = (id: string, server: ServerOutcome): ServerOutcome => {
    const fault = server.status === 'ERROR' && faults.get(id);
    return fault ? { ...server, driver_error: { ...fault } } : server;
  };
  const servers = Object.entries(outcome.servers)
    .filter(([id, { status }]) => isLatest(id) || !isGone(status))
    .map(([id, server]) => [shown(id), withFault(id, server)]);
  const hosts = Object.entries(outcome.hosts).map(([name, host]) => [
    name,
    host.guests ? { ...host, guests: host.guests.map(shown) } : host,
  ]);
  const refused = outcome.refused?.map((refusal) => refusal.replace(/(?<= ).*/s, shown)).sort();
  return { servers: Object.fromEntries(servers), hosts: Object.fromEntries(hosts), ...(refused && { refused }) };
}
