import { allocatedOn } from '../../actors/compute/accounting.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { rowOf, ticketAt, trackerAt } from '../../actors/roles.ts';
import type { HostOutcome, Outcome, ServerOutcome } from '../trace/outcome.ts';

/** `undefined` for a server that has not been asked for yet. */
export function serverOutcome(view: CloudView, name: string): ServerOutcome | undefined {
  const row = rowOf(view, name);
  const { status } = row;
  if (status === undefined || row.state === 'withdrawn') {
    const { refusal } = view.actor(ticketAt(name)).context;
    if (refusal !== null) return { status: 'REJECTED', host: null, fault: refusal };
  }
  const fault = status === 'ERROR' ? (row.fault?.name ?? null) : null;
  return status && { status, host: status === 'DELETED' ? null : row.host, fault };
}

export function hostOutcome(view: CloudView, name: string): HostOutcome {
  const { failedBuilds } = view.actor(trackerAt(name)).context;
  return { failed_builds: failedBuilds, allocated: allocatedOn(view, name) };
}

export function outcomeOf(view: CloudView): Outcome {
  const servers = [...view.env.servers.keys()].map((name) => [name, serverOutcome(view, name)] as const);
  return {
    servers: Object.fromEntries(servers.flatMap(([name, outcome]) => (outcome ? [[name, outcome]] : []))),
    hosts: Object.fromEntries([...view.env.hosts.keys()].map((name) => [name, hostOutcome(view, name)])),
  };
}
