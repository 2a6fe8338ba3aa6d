// Finds the admitted claims that a step has ended, whichever part of Nova gave them up.

import { cast, type Effect, Procedure, perform } from '../../src/kernel/effects.ts';
import type { Happening } from '../../src/kernel/system.ts';
import { serverOfMigration } from '../copies.ts';
import { HOST_OF } from '../database/tables.ts';
import { type CloudStore, DATABASE } from '../deployment.ts';
import { factsOf } from '../facts.ts';
import type { OnHost } from '../messages.ts';
import { ALLOCATED_ON } from '../placement/allocations.ts';
import { ADMISSIONS, type Admission } from './admissions.ts';
import { HOOK } from './hook.ts';
import { hostNow, requestNow } from './views.ts';

interface Changes {
  /** The servers and migrations whose allocations or host have been written. */
  readonly consumers: readonly string[];
  readonly granted: readonly OnHost[];
  readonly refused: readonly OnHost[];
}

/** `undefined` once it has ended. */
function followed(store: CloudStore, server: string, admission: Admission, changes: Changes): Admission | undefined {
  const { host, holder } = admission;
  const isThis = (claim: OnHost): boolean => claim.server === server && claim.host === host;
  if (holder === null && changes.refused.some(isThis)) return undefined;
  if (holder === null) return changes.granted.some(isThis) ? { ...admission, holder: server } : admission;
  const holds = (consumer: string): boolean => store.get(ALLOCATED_ON, consumer).includes(host);
  const heir = holds(holder) ? holder : changes.consumers.find(holds);
  // A server can leave a host and keep its allocation there, by a leak or an evacuation.
  const isThere = store.get(HOST_OF, server) === host;
  if (heir === undefined || (heir === server && admission.hasArrived && !isThere)) return undefined;
  return { ...admission, holder: heir, hasArrived: admission.hasArrived || isThere };
}

function review(store: CloudStore, server: string, changes: Changes): void {
  const before = store.get(ADMISSIONS, server);
  if (before.length === 0) return;
  const moved = before.map((admission) => followed(store, server, admission, changes));
  // A consumer has one allocation on a host, so a claim that comes to it replaces the one that it had.
  const isReplaced = (own: Admission, index: number): boolean =>
    own.holder === before[index]?.holder &&
    moved.some(
      (other, at) => other?.host === own.host && other.holder === own.holder && other.holder !== before[at]?.holder,
    );
  const after = moved.map((own, index) => (own && !isReplaced(own, index) ? own : undefined));
  store.set(
    ADMISSIONS,
    server,
    after.filter((own) => own !== undefined),
  );
  for (const ended of before.filter((_, index) => !after[index])) {
    const order = {
      hook: 'withdraw',
      host: hostNow(store, ended.host),
      request: requestNow(store, server, ended),
    } as const;
    store.emit(cast({ role: HOOK, name: `withdraw(${server})`, on: DATABASE, order }));
  }
}

const reviewAll = new Procedure('reviewAdmissions', DATABASE, (store: CloudStore, changes: Changes) => {
  const serverOf = (consumer: string): string =>
    store.env.servers.has(consumer) ? consumer : serverOfMigration(consumer);
  const named = [...changes.consumers, ...[...changes.granted, ...changes.refused].map(({ server }) => server)];
  for (const server of new Set(named.map(serverOf))) {
    review(store, server, { ...changes, consumers: changes.consumers.filter((each) => serverOf(each) === server) });
  }
  return undefined;
});

export function withdrawEnded(happening: Happening): Effect | undefined {
  const consumers = happening.written.flatMap(({ family, name }) =>
    family === ALLOCATED_ON || family === HOST_OF ? name : [],
  );
  const claims = (type: 'allocated' | 'allocationRefused'): OnHost[] =>
    factsOf(happening).flatMap((fact) => (fact.type === type ? { server: fact.server, host: fact.host } : []));
  const [granted, refused] = [claims('allocated'), claims('allocationRefused')];
  return consumers.length + granted.length + refused.length > 0
    ? perform(reviewAll, { consumers, granted, refused })
    : undefined;
}
