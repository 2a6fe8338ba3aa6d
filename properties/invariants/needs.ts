import { demandFor } from '../../actors/claims.ts';
import { HOST_OF, MEMBERS } from '../../actors/database/tables.ts';
import { bootOf, type CloudView, type Deployment, groupOf } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import type { Group } from '../../src/nova/topology.ts';
import type { Flavor, Policy } from '../../src/nova/views.ts';
import { isPinned } from '../../src/resources/cells.ts';

type Test<Type> = (fact: CloudFact & { readonly type: Type }, view: CloudView) => boolean;

/** The groups as the scenario wrote them, with those that its release ignores. */
type WrittenGroups = Readonly<Record<string, { readonly policy: string }>>;

/**
 * Something that must be so, or happen in some run, before a property has anything to act on. It is judged from
 * outside the steps, so it adds no state. A defect's fix must not make it go unmet, or no fix could be proved.
 */
export interface Need {
  /** What to say if it is never met. This also identifies it. */
  readonly lack: string;
  /** Takes the place of `lack` in a scenario with moves. */
  readonly lackWithMoves?: string;
  atStart?(env: Deployment, written: WrittenGroups): boolean;
  /** The facts that meet it. A test may see the world before the fact's step or after it. */
  readonly facts?: { readonly [Type in CloudFact['type']]?: true | Test<Type> };
}

const hasResidents = (env: Deployment): boolean => env.initialServers.size > 0;

export const A_SERVER: Need = { lack: 'the scenario has no server', atStart: (env) => env.servers.size > 0 };

export const A_BOOT: Need = {
  lack: 'no boot was accepted',
  lackWithMoves: 'no boot or move was accepted',
  facts: { rowCreated: true, candidatesListed: true, moveAccepted: true },
};

export const A_BUILD: Need = {
  lack: 'no boot reached a host',
  lackWithMoves: 'no boot, resize, migration or evacuation reached a host',
  facts: { buildStarted: true, hostTried: true },
};

export const A_LOAD: Need = {
  lack: 'no host held anything',
  atStart: (env) =>
    hasResidents(env) || [...env.hosts.values()].some(({ leaked }) => Object.values(leaked).some(Boolean)),
  facts: { allocated: true, buildStarted: true },
};

export const A_SPAWN: Need = {
  lack: 'no driver was asked to spawn',
  facts: { spawned: true, spawnFailed: true, guestStarted: true, guestFailed: true, guestHandedOver: true },
};

export const A_CHANGE_OF_BOOKS: Need = {
  lack: 'no server was placed, deleted or audited',
  lackWithMoves: 'no server was placed, moved, deleted or audited',
  facts: {
    allocated: true,
    buildStarted: true,
    terminating: true,
    moveAccepted: true,
    deletedByApi: ({ host }) => host !== null,
    audited: ({ host }, { env }) => env.initialServers.has(host),
  },
};

export const A_MOVE: Need = { lack: 'no move was accepted', facts: { moveAccepted: true } };

export const A_MOVE_THAT_BEGINS: Need = {
  lack: 'no move reached a host',
  facts: { hostTried: true, guestStopped: true },
};

export const A_MOVE_THAT_ENDS_EARLY: Need = {
  lack: 'no resize or migration was refused after the API had accepted it',
  facts: {
    migrationSaved: ({ migration: { type, status } }) =>
      type !== 'evacuation' && (status === 'error' || status === 'failed'),
  },
};

export const RIVAL_PINS: Need = {
  lack: 'fewer than two servers could be pinned',
  atStart: (env) => {
    const sizes = [
      ...[...env.servers.values()].map(({ name: server, flavor }) => ({ server, flavor })),
      ...env.resizes.map(({ server, flavor }) => ({ server, flavor: env.flavors.get(flavor) as Flavor })),
    ];
    const pinned = sizes.filter((claim) => isPinned(demandFor(env, claim).cells)).map(({ server }) => server);
    return env.hasCells && new Set(pinned).size > 1;
  },
};

export const A_DELETE: Need = { lack: 'no delete finished', facts: { deletedByApi: true, destroyed: true } };

export const PLACEMENT: Need = { lack: 'the release has no Placement', atStart: (env) => env.hasPlacement };

export const A_QUOTA_IN_REACH: readonly Need[] = [
  { lack: 'no quota could be reached', atStart: ({ canReach }) => canReach.quota || canReach.memberQuota },
  { lack: 'no server was ACTIVE', atStart: hasResidents, facts: { activated: true } },
];

export const A_COUNTED_FAILURE: readonly Need[] = [
  { lack: 'the release counts no failed builds', atStart: (env) => env.flow.failedBuilds },
  {
    lack: 'no build failed or was cut short',
    facts: {
      spawnFailed: true,
      rescheduled: true,
      failedBuildCounted: true,
      saveRefused: true,
      policyChecked: ({ passed }) => !passed,
      ownCheckMade: ({ passed }) => !passed,
      claimTested: ({ exceeded }) => exceeded.length > 0,
    },
  },
];

export const A_DRIVER_FAILURE: Need = { lack: 'no driver failed', facts: { spawnFailed: true } };

export const A_FORCED_BOOT: Need = {
  lack: 'no forced boot reached its host',
  facts: { buildStarted: ({ server }, { env }) => bootOf(env, server).forced_host !== undefined },
};

/** How many members may share a host, or be apart, before the policy has a say. */
const freeMembers = ({ policy, max_server_per_host }: Group): number =>
  policy === 'anti-affinity' ? max_server_per_host : 1;

/** A member that is turned away counts, since that is how a policy holds on a cloud with no room. */
export function rivalMembers(kind: string, policies: readonly Policy[], judgesResidents = true): Need[] {
  const isOfKind = ({ policy }: { readonly policy: string }): boolean => policies.some((each) => each === policy);
  const groupOfKind = (env: Deployment, server: string): Group | undefined => {
    const group = groupOf(env, server);
    return group && isOfKind(group) ? group : undefined;
  };
  const residents = (env: Deployment): Group[] =>
    [...(judgesResidents ? env.initialServers.values() : [])]
      .flat()
      .flatMap((server) => groupOfKind(env, server) ?? []);
  const hasRivals = ({ server }: { readonly server: string }, view: CloudView): boolean => {
    const group = groupOfKind(view.env, server);
    if (!group) return false;
    const placed = view
      .get(MEMBERS, group.name)
      .filter((other) => other !== server && view.get(HOST_OF, other) !== null);
    return placed.length >= freeMembers(group);
  };
  return [
    { lack: `the scenario has no ${kind} group`, atStart: (_, written) => Object.values(written).some(isOfKind) },
    { lack: `the release ignores ${kind} groups`, atStart: (env) => [...env.groups.values()].some(isOfKind) },
    {
      lack: `no member of any ${kind} group was ever ACTIVE`,
      atStart: (env) => residents(env).length > 0,
      facts: { activated: ({ server }, { env }) => groupOfKind(env, server) !== undefined },
    },
    {
      lack: `no ${kind} group had enough members at once for its policy to matter`,
      atStart(env) {
        const members = new Map<string, number>();
        return residents(env).some((group) => {
          const others = members.get(group.name) ?? 0;
          members.set(group.name, others + 1);
          return others >= freeMembers(group);
        });
      },
      facts: {
        ranked: (fact, view) => fact.seen.length > 0 && hasRivals(fact, view),
        policyChecked: hasRivals,
        ownCheckMade: hasRivals,
        activated: hasRivals,
      },
    },
  ];
}
