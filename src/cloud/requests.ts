import type { Errand } from '../../actors/client/errands.ts';
import { startClient, startDrain } from '../../actors/client/watching.ts';
import type { MoveRequest } from '../../actors/copies.ts';
import { crash, expire } from '../../actors/database/liveness.ts';
import { API, bootOf, CONDUCTOR, computeProcess, type Deployment } from '../../actors/deployment.ts';
import { note } from '../../actors/facts.ts';
import { lifeAt } from '../../actors/move-roles.ts';
import { AUDIT, BOOT, hypervisorAt, SET_STATUS, SYNC, ticketAt, WORKER } from '../../actors/roles.ts';
import { all, cast, type Effect, perform, restart, send } from '../kernel/effects.ts';
import type { Request } from '../kernel/system.ts';
import {
  feasible,
  isBatch,
  isDrain,
  namesOf,
  type ParsedRequest,
  parseEntry,
  serverNames,
  serversMadeBy,
  serversNamedBy,
  verbOf,
  wayOf,
} from '../scenario/requests.ts';
import type { Batch, RequestEntry } from '../scenario/types.ts';
import { type Details, SERVICES, type Verb } from '../scenario/verbs.ts';

const setStatus = (host: string, disabled: boolean): Effect =>
  cast({ role: SET_STATUS, name: host, on: API, order: { host, disabled } });

const audit = (host: string, atStartup: boolean): Effect =>
  cast({ role: AUDIT, name: host, on: computeProcess(host), order: { host, atStartup } });

function restartService(service: string, env: Deployment): Effect {
  const announce = note({ type: 'restarted', service });
  if (service === 'scheduler')
    return all(
      announce,
      env.workers.flatMap((worker) => [restart(worker), send(WORKER.at(worker), { type: 'start' })]),
    );
  if (service === 'conductor') return all(announce, restart(CONDUCTOR));
  if (env.hasMoves) return send(lifeAt(service), { type: 'restart' });
  return all(announce, restart(computeProcess(service)), audit(service, true));
}

const move = (server: string, request: MoveRequest): Effect => send(ticketAt(server), { type: 'move', request });

const EFFECTS: { readonly [V in Verb]: (target: string, env: Deployment, details: Details<V>) => Effect } = {
  boot(name, env, { count }) {
    const servers = serverNames({ boot: name, count });
    return cast({ role: BOOT, name, on: API, order: { servers, spec: bootOf(env, servers[0] as string) } });
  },
  delete: (server) => send(ticketAt(server), { type: 'delete' }),
  disable: (host) => setStatus(host, true),
  enable: (host) => setStatus(host, false),
  audit: (host) => audit(host, false),
  break: (host) => send(hypervisorAt(host), { type: 'break' }),
  repair: (host) => send(hypervisorAt(host), { type: 'repair' }),
  restart: restartService,
  resize: (server, _, { flavor }) => move(server, { verb: 'resize', flavor }),
  migrate: (server, _, { host }) => move(server, { verb: 'migrate', host }),
  confirm: (server) => move(server, { verb: 'confirm' }),
  revert: (server) => move(server, { verb: 'revert' }),
  live_migrate: (server, _, { host }) => move(server, { verb: 'live_migrate', host }),
  evacuate: (server, _, { host }) => move(server, { verb: 'evacuate', host }),
  shelve: (server) => move(server, { verb: 'shelve' }),
  unshelve: (server) => move(server, { verb: 'unshelve' }),
  down: (host) => send(lifeAt(host), { type: 'down' }),
  up: (host) => send(lifeAt(host), { type: 'up' }),
  drain: (host, _, { how, parallelism = null }) => perform(startDrain, { host, how: wayOf({ how }), parallelism }),
};

function effectOf<V extends Verb>({ verb, target, details }: ParsedRequest<V>, env: Deployment): Effect {
  return EFFECTS[verb](target, env, details);
}

function errandFor(entry: RequestEntry, env: Deployment): Errand {
  return {
    request: requestFor(entry, env),
    verb: verbOf(entry),
    servers: [...serversMadeBy(entry), ...serversNamedBy(entry)],
    ...(isDrain(entry) && { drains: { host: entry.drain, how: wayOf(entry) } }),
  };
}

export function requestFor(entry: RequestEntry | Batch, env: Deployment): Request {
  if (isBatch(entry)) {
    const errands = feasible(entry.parallel).map((each) => errandFor(each, env));
    return { ...namesOf(entry), effect: perform(startClient, { errands, parallelism: entry.parallelism }) };
  }
  return { ...namesOf(entry), effect: effectOf(parseEntry(entry), env) };
}

/** The faults that a budget lets strike at any moment. */
export function ambientFaults(env: Deployment): Record<'audits' | 'restarts', Request[]> {
  const hosts = [...env.hosts.values()].filter(({ up }) => up || env.hasMoves).map(({ name }) => name);
  return {
    audits: hosts.map((host) => requestFor({ audit: host }, env)),
    restarts: [...SERVICES, ...hosts].map((service) => requestFor({ restart: service }, env)),
  };
}

export function syncRequest(host: string): Request {
  const effect = cast({ role: SYNC, name: host, on: computeProcess(host), order: { host } });
  return { label: `sync ${host}`, thread: `sync ${host}`, effect };
}

export function crashRequest(host: string): Request {
  return { label: `crash ${host}`, thread: `crash ${host}`, effect: perform(crash, host) };
}

export function expiryRequest(host: string): Request {
  return { label: `expire ${host}`, thread: `crash ${host}`, effect: perform(expire, host) };
}
