// What a move must not lose: a guest, or the count of it.

import { claimOf, holds } from '../../actors/claims.ts';
import { trackedOn } from '../../actors/compute/accounting.ts';
import { totalOf } from '../../actors/compute/books.ts';
import { recountCells } from '../../actors/compute/cell-books.ts';
import { hasCrashed } from '../../actors/database/liveness.ts';
import { migrationsOf } from '../../actors/database/migrations.ts';
import type { CloudView, Deployment } from '../../actors/deployment.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { rowOf, trackerAt } from '../../actors/roles.ts';
import { listed } from '../../src/base/words.ts';
import { Table } from '../../src/kernel/roles.ts';
import { STANDARD_CLASSES } from '../../src/resources/capacity.ts';
import { guestOf, liveGuestsOn } from './guests.ts';
import { A_MOVE, A_MOVE_THAT_BEGINS } from './needs.ts';
import type { Property } from './property.ts';
import { eachSettledHost, eachSettledServer } from './settled.ts';

/** A live migration makes no claim, so its destination counts the guest only from the next audit. */
function isUnclaimed(view: CloudView, host: string, server: string): boolean {
  const { tracked, moves } = view.actor(trackerAt(host)).context;
  // What an audit counted for a move from before the server's last resize is no count of this guest.
  const move = claimOf(moves?.moving ?? [], server);
  if (holds(tracked, server) || move?.flavor.name === rowOf(view, server).flavor.name) return false;
  const arrivals = migrationsOf(view, server).filter(
    ({ dest, nodes, status }) => dest === host && nodes === 'both' && status !== 'failed',
  );
  return arrivals.at(-1)?.type === 'live-migration';
}

export const usageTracked: Property = {
  name: 'usage-tracked',
  kind: 'invariant',
  isAbout: 'moves',
  needs: [A_MOVE, A_MOVE_THAT_BEGINS],
  observe(_, fact) {
    if (fact.type !== 'pinningFailed') return undefined;
    const { host, server, error, inAudit } = fact;
    return `the ${inAudit ? 'audit' : 'tracker'} of ${host} crashes with ${error} on the pinned CPUs of ${server}`;
  },
  withMoves: eachSettledHost((view, host, isSettled) => {
    if (lifeOf(view, host) !== 'up' || hasCrashed(view, host)) return undefined;
    // A guest that its server has nothing to do with any more is for other properties to find.
    const isOwn = (server: string): boolean => {
      const row = rowOf(view, server);
      return row.host === host || (row.state === 'resized' && migrationsOf(view, server).at(-1)?.source === host);
    };
    const guests = liveGuestsOn(view, host).filter(
      ({ server }) => isSettled(server) && isOwn(server) && !isUnclaimed(view, host, server),
    );
    const [counted, needed] = [trackedOn(view, host), totalOf(view.env, guests)];
    const short = STANDARD_CLASSES.find((each) => counted[each] < needed[each]);
    if (!short) return undefined;
    const names = listed(guests.map(({ server }) => server));
    const truth = guests.length > 0 ? `its guests (${names}) take ${needed[short]}` : 'no usage can be less than 0';
    const isStuck = recountCells(view.env, host, liveGuestsOn(view, host), []).failure !== undefined;
    const outlook = isStuck ? 'crashes, as its guests share pinned CPUs' : 'corrects that';
    return `the tracker of ${host} counts ${counted[short]} ${short}, but ${truth}; the next audit of ${host} ${outlook}`;
  }),
};

/** Whether the last attempt to start the server's guest failed. */
const NOT_STARTED = new Table<boolean, Deployment>('history: not started', () => false);

export const guestSurvives: Property = {
  name: 'guest-survives',
  kind: 'invariant',
  isAbout: 'moves',
  needs: [A_MOVE],
  observe(store, fact) {
    if (fact.type === 'guestFailed' || fact.type === 'guestStarted')
      store.set(NOT_STARTED, fact.server, fact.type === 'guestFailed');
    return undefined;
  },
  withMoves: eachSettledServer((view, server) => {
    const { launched, status, state, host } = rowOf(view, server);
    if (!launched || status === 'DELETED' || state === 'shelved_offloaded' || view.get(NOT_STARTED, server))
      return undefined;
    if (host === null) return `${server} is ${status}, but has no host`;
    return guestOf(view, host, server) ? undefined : `${server} is ${status} on ${host}, but has no guest there`;
  }),
};
