import { NOT_CREATED } from '../../actors/api/ticket.ts';
import { accountedOn, allocatedOn, guestsOn, trackedOn } from '../../actors/compute/accounting.ts';
import { serverOfMigration } from '../../actors/copies.ts';
import { visibleMigrationsOf } from '../../actors/database/migrations.ts';
import { registeredHosts } from '../../actors/database/tables.ts';
import { REFUSED } from '../../actors/database/updates.ts';
import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { lifeAt, MIGRATION } from '../../actors/move-roles.ts';
import { rowOf, ticketAt, trackerAt } from '../../actors/roles.ts';
import type { Key } from '../kernel/keys.ts';
import type { Resources } from '../nova/views.ts';
import type { OutcomeParts } from '../plugins/hooks.ts';
import { isPinned, pinsOf } from '../resources/cells.ts';
import type { HostOutcome, Outcome, ServerOutcome } from '../trace/outcome.ts';
import type { TracedHost } from '../trace/trace.ts';
import { hardwareOn } from './read-hardware.ts';

/** `undefined` for a server that has not been asked for yet. */
function statusOf(view: CloudView, name: string): ServerOutcome | undefined {
  const row = rowOf(view, name);
  const { status } = row;
  if (status === undefined || row.state === 'withdrawn') {
    const { refusal } = view.actor(ticketAt(name)).context;
    if (refusal === NOT_CREATED) return { status: 'NOT_CREATED', host: null, fault: null };
    if (refusal !== null) return { status: 'REJECTED', host: null, fault: refusal };
  }
  const fault = status === 'ERROR' ? (row.fault?.name ?? null) : null;
  const host = status === 'DELETED' ? null : row.host;
  const cells = host === null ? undefined : row.cells;
  const place = cells && { cells: cells.map(({ cell }) => cell), ...(isPinned(cells) && { pins: pinsOf(cells) }) };
  return status && { status, host, fault, ...place };
}

export function serverOutcome(view: CloudView, name: string): ServerOutcome | undefined {
  const outcome = statusOf(view, name);
  if (!outcome || !view.env.hasMoves) return outcome;
  const isShown = !['DELETED', 'REJECTED', 'NOT_CREATED'].includes(outcome.status);
  return {
    ...outcome,
    flavor: isShown ? rowOf(view, name).flavor.name : null,
    migrations: visibleMigrationsOf(view, name).map(({ type, status, source, dest }) => ({
      type,
      status,
      source,
      dest,
    })),
  };
}

export function hostOutcome(view: CloudView, name: string): HostOutcome {
  const { failedBuilds } = view.actor(trackerAt(name)).context;
  const held = allocatedOn(view, name);
  const { VCPU: _, ...withoutShared } = held;
  const allocated = hostOf(view.env, name).vcpus > 0 ? held : (withoutShared as Resources);
  const outcome = { failed_builds: failedBuilds, allocated };
  if (!view.env.hasMoves) return outcome;
  return { ...outcome, guests: guestsOn(view, name).map(({ server }) => server), tracked: trackedOn(view, name) };
}

/** A host as a trace and the REPL show it, which is more than an outcome says. */
export function tracedHost(view: CloudView, name: string): TracedHost {
  const guests = guestsOn(view, name);
  const host = {
    name,
    ...hostOutcome(view, name),
    guests: guests.map(({ server }) => server),
    ...hardwareOn(view, name),
  };
  if (!view.env.hasMoves) return host;
  const stopped = guests.filter(({ isStopped }) => isStopped).map(({ server }) => server);
  const heldForMoves = accountedOn(view, name).flatMap(({ consumer }) =>
    view.env.servers.has(consumer) ? [] : serverOfMigration(consumer),
  );
  const { value: life, context } = view.actor(lifeAt(name));
  return {
    ...host,
    ...(stopped.length > 0 && { stopped }),
    ...(heldForMoves.length > 0 && { heldForMoves }),
    ...(life !== 'up' && { life }),
    ...(context.queuedFor.length > 0 && { queuedFor: context.queuedFor }),
  };
}

/** The server or host that a key is named after. A migration's goes to its server. */
export const subjectOf = ({ family, name }: Key): string => (family === MIGRATION ? serverOfMigration(name) : name);

function refusalsOf(view: CloudView, name: string, { status }: ServerOutcome): string[] {
  return (status === 'REJECTED' ? ['boot'] : view.get(REFUSED, name)).map((verb) => `${verb} ${name}`);
}

function serversOf(view: CloudView): Outcome['servers'] {
  const servers = [...view.env.servers.keys()].flatMap((name) => {
    const outcome = serverOutcome(view, name);
    return outcome ? [[name, outcome] as const] : [];
  });
  return Object.fromEntries(servers);
}

const hostsOf = (view: CloudView): Outcome['hosts'] =>
  Object.fromEntries(registeredHosts(view).map((name) => [name, hostOutcome(view, name)]));

const refusedOf = (view: CloudView, servers = serversOf(view)): string[] =>
  Object.entries(servers)
    .flatMap(([name, outcome]) => refusalsOf(view, name, outcome))
    .sort();

export const outcomeParts = (hasMoves: boolean): OutcomeParts =>
  ({ servers: serversOf, hosts: hostsOf, ...(hasMoves && { refused: refusedOf }) }) as OutcomeParts;

export function outcomeOf(view: CloudView): Outcome {
  const servers = serversOf(view);
  return { servers, hosts: hostsOf(view), ...(view.env.hasMoves && { refused: refusedOf(view, servers) }) };
}
