// Where a server's guests are, for the properties of a scenario with moves.

import type { Guest } from '../../actors/claims.ts';
import { guestsOn } from '../../actors/compute/accounting.ts';
import { hasCrashed } from '../../actors/database/liveness.ts';
import { bootOf, type CloudStore, type CloudView, type Deployment } from '../../actors/deployment.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { evacuationFrom } from '../../actors/moves/host/recovery.ts';
import { including } from '../../actors/names.ts';
import { Table } from '../../src/kernel/roles.ts';

/** It is on the source of an evacuation, which has yet to start again. */
function isStale(view: CloudView, host: string, server: string): boolean {
  return evacuationFrom(view, host, server) !== undefined && (lifeOf(view, host) !== 'up' || hasCrashed(view, host));
}

export function liveGuestsOn(view: CloudView, host: string): Guest[] {
  return guestsOn(view, host).filter(({ server }) => !isStale(view, host, server));
}

export function runningOn(view: CloudView, host: string): Guest[] {
  return liveGuestsOn(view, host).filter(({ isStopped }) => !isStopped);
}

export function guestOf(view: CloudView, host: string, server: string): Guest | undefined {
  return guestsOn(view, host).find((guest) => guest.server === server);
}

export function isRunning(view: CloudView, host: string, server: string): boolean {
  const guest = guestOf(view, host, server);
  return guest !== undefined && !guest.isStopped && !isStale(view, host, server);
}

/** The hosts on which a server's guest was last seen. Looking at every host would tie all their steps together. */
const SEEN_ON = new Table<readonly string[], Deployment>('history: guest seen on', (server, env) => {
  const host = bootOf(env, server).initial_host;
  return host === undefined ? [] : [host];
});

/** Notes that a server has a guest here, and gives all the hosts on which it has one. */
export function hostsOfGuest(store: CloudStore, server: string, here: string): string[] {
  const hosts = including(store.get(SEEN_ON, server), here).filter((host) => guestOf(store, host, server));
  if (hosts.join() !== store.get(SEEN_ON, server).join()) store.set(SEEN_ON, server, hosts);
  return hosts;
}
