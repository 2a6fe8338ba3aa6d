// A host can go down at any moment, so no check can keep every message from waiting for one. A server whose move was
// cut off like that has not come to rest, and is not judged while a message about it waits.

import { type CloudStore, type Deployment, hostOf } from '../../actors/deployment.ts';
import { lifeAt } from '../../actors/move-roles.ts';
import { including } from '../../actors/names.ts';
import type { Key } from '../../src/kernel/keys.ts';
import { Table } from '../../src/kernel/roles.ts';
import { affectedBy } from './affected.ts';
import { firstViolation, type Property } from './property.ts';

type AtRest = NonNullable<Property['atRest']>;
type IsSettled = (server: string) => boolean;

/** What the properties share at one rest. */
export interface Rest {
  /** Those of which a check can say something else than at the last rest. */
  readonly servers: readonly string[];
  readonly hosts: readonly string[];
  /** The servers about which a message waits, whether or not they were cut off. */
  readonly waiting: readonly string[];
  readonly isSettled: IsSettled;
}

interface Outage {
  /** The hosts that are not up. No other has messages that wait. */
  readonly away: readonly string[];
  readonly cutOff: readonly string[];
}

/** As of the last rest. */
const OUTAGE = new Table<Outage, Deployment>('history: outage', (_, env) => ({
  away: including(
    [],
    [...env.hosts.keys()].filter((host) => !hostOf(env, host).up),
  ),
  cutOff: [],
}));

/** A second look at the same rest finds the same servers cut off, and leaves the history as it is. */
function lookAt(store: CloudStore, servers: readonly string[], hosts: readonly string[]): Rest {
  const before = store.get(OUTAGE, '');
  const away = including(
    [],
    [...before.away, ...hosts].filter((host) => store.actor(lifeAt(host)).value !== 'up'),
  );
  const queuedAt = (host: string): readonly string[] => store.actor(lifeAt(host)).context.queuedFor;
  const cutOff = including(
    [],
    away.flatMap((host) =>
      queuedAt(host).filter((server) => !before.away.includes(host) || before.cutOff.includes(server)),
    ),
  );
  store.set(OUTAGE, '', { away, cutOff });
  return { servers, hosts, waiting: away.flatMap(queuedAt), isSettled: (server) => !cutOff.includes(server) };
}

/** The monitors of one rest are all given the same list of keys. */
const rests = new WeakMap<readonly Key[], Rest>();

function restOf(store: CloudStore, touched: readonly Key[] | null): Rest {
  if (!touched) return lookAt(store, [...store.env.servers.keys()], [...store.env.hosts.keys()]);
  const rest = rests.get(touched) ?? lookAt(store, ...affectedBy(store, touched));
  rests.set(touched, rest);
  return rest;
}

/** Gives a property a check at rest that can tell the servers that are cut off. */
export function onceSettled(check: (store: CloudStore, rest: Rest) => string | undefined): { atRest: AtRest } {
  return { atRest: (store, touched) => check(store, restOf(store, touched)) };
}

/** The check may read what is kept under the server's name or a migration's, and the hosts of its guests. */
export function eachSettledServer(check: (store: CloudStore, server: string, rest: Rest) => string | undefined): {
  atRest: AtRest;
} {
  return onceSettled((store, rest) =>
    firstViolation(store, rest.servers.filter(rest.isSettled), (_, server) => check(store, server, rest)),
  );
}

/** The check may read what is kept under the host's name, and the servers that have a guest there. */
export function eachSettledHost(check: (store: CloudStore, host: string, isSettled: IsSettled) => string | undefined): {
  atRest: AtRest;
} {
  return onceSettled((store, { hosts, isSettled }) =>
    firstViolation(store, hosts, (_, host) => check(store, host, isSettled)),
  );
}
