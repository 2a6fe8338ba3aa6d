import type { Effect, Fact } from '../src/kernel/effects.ts';
import type { Flavor, GuestCell, HostUsage, HostView, RequestView } from '../src/nova/views.ts';
import type { Bounds } from '../src/ranking/ranker.ts';
import type { Limit } from '../src/resources/limits.ts';
import type { QuotaCount } from '../src/resources/quota.ts';
import type { Drain } from './copies.ts';
import type { Failure, InstanceFault, PinningFailure } from './faults.ts';
import type { HookFact } from './hook-calls.ts';
import type { NodeSnapshot, OnHost } from './messages.ts';
import type { MoveFact } from './move-facts.ts';

/** What actors note as it happens. Monitors keep their history from these, and explanations are told in them. */
export type CloudFact =
  | { readonly type: 'bootRequested'; readonly servers: readonly string[] }
  | { readonly type: 'bootRefused'; readonly servers: readonly string[]; readonly refusal: string }
  | {
      readonly type: 'quotaCounted';
      readonly servers: readonly string[];
      readonly recheck: boolean;
      readonly count: QuotaCount;
      readonly over: boolean;
    }
  | { readonly type: 'groupJoined' | 'cleanupStopped'; readonly servers: readonly string[] }
  | {
      readonly type: 'groupRead';
      readonly server: string;
      readonly members: readonly string[];
      readonly placed: readonly OnHost[] | null;
    }
  | { readonly type: 'bootCutDown'; readonly servers: readonly string[]; readonly dropped: readonly string[] }
  | { readonly type: 'candidatesListed'; readonly server: string; readonly hosts: readonly string[] }
  /** The hosts that the second query for a pinned server has added. */
  | { readonly type: 'fallbackListed'; readonly server: string; readonly hosts: readonly string[] }
  | { readonly type: 'candidatesDrawn'; readonly server: string; readonly hosts: readonly string[] }
  /** Placement is not asked, or refuses the question. */
  | { readonly type: 'queryFailed'; readonly server: string; readonly cause: string }
  | { readonly type: 'nodesRead'; readonly server: string; readonly nodes: readonly NodeSnapshot[] }
  | ({ readonly type: 'hostInstancesRead'; readonly members: readonly OnHost[] } & OnHost)
  | {
      readonly type: 'cacheRead';
      readonly server: string;
      readonly worker: string;
      readonly members: readonly OnHost[];
    }
  | {
      readonly type: 'membersCounted';
      readonly servers: readonly string[];
      readonly counted: number;
      readonly over: boolean;
    }
  | { readonly type: 'requestChecked'; readonly server: string; readonly found: boolean }
  | { readonly type: 'instancesRead'; readonly server: string; readonly members: readonly OnHost[] }
  | {
      readonly type: 'ranked';
      readonly server: string;
      readonly worker: string;
      readonly round: number;
      readonly request: RequestView;
      readonly seen: readonly HostView[];
      readonly order: readonly string[];
      readonly bounds?: Bounds;
    }
  | {
      readonly type: 'selected';
      readonly servers: readonly string[];
      readonly worker: string;
      readonly hosts: readonly string[];
      readonly alternates: readonly string[];
    }
  | ({ readonly type: 'allocated' | 'allocationRefused' | 'allocationReleased' } & OnHost)
  | ({ readonly type: 'allocationKept'; readonly after: 'policy' | 'quota' | 'delete' } & OnHost)
  | {
      readonly type: 'rowCreated' | 'orphanCreated' | 'revived' | 'savedAnyway' | 'taskCleared' | 'retriesAbandoned';
      readonly server: string;
    }
  | { readonly type: 'deleteOverwritten'; readonly server: string; readonly save: string }
  | ({ readonly type: 'refreshSkipped'; readonly worker: string } & OnHost)
  | ({ readonly type: 'forced'; readonly worker: string; readonly limits: readonly Limit[] } & OnHost)
  | ({
      readonly type: 'claimTested';
      readonly flavor: Flavor;
      readonly limits: readonly Limit[];
      readonly exceeded: readonly Limit[];
      /** What is left under each limit that is exceeded. */
      readonly left: readonly number[];
    } & OnHost)
  /** The cells are `null` if the host has none, and so drops the guest's topology. */
  | ({ readonly type: 'cellsClaimed'; readonly cells: readonly GuestCell[] | null } & OnHost)
  /** It lacks room in its cells, unless an alias is given. */
  | ({ readonly type: 'claimRefused'; readonly device: string | null } & OnHost)
  | ({ readonly type: 'pinningFailed'; readonly host: string; readonly inAudit: boolean } & PinningFailure)
  /** `restored` are the cells that its save writes back, if the row has others by now. */
  | ({ readonly type: 'deleteAccepted'; readonly restored?: readonly GuestCell[] } & OnHost)
  | ({ readonly type: 'buildStarted'; readonly attempt: number } & OnHost)
  | ({
      readonly type: 'destroyRefused' | 'alternateClaimed' | 'terminating' | 'hostSet' | 'hostCleared' | 'activated';
    } & OnHost)
  | ({ readonly type: 'policyChecked'; readonly others: readonly OnHost[]; readonly passed: boolean } & OnHost)
  | ({ readonly type: 'spawned' | 'guestDestroyed' } & OnHost)
  | ({ readonly type: 'spawnFailed'; readonly guestRemains: boolean } & OnHost)
  | ({ readonly type: 'failedBuildCounted'; readonly failure: Failure | 'deleted'; readonly count: number } & OnHost)
  | { readonly type: 'failedBuildsReset'; readonly host: string }
  | { readonly type: 'rescheduled'; readonly server: string; readonly attempt: number }
  | { readonly type: 'saveRefused'; readonly server: string; readonly save: string; readonly gone: boolean }
  | {
      readonly type: 'failed';
      readonly server: string;
      readonly host: string | null;
      readonly fault: InstanceFault | null;
    }
  | {
      readonly type: 'lookedUp' | 'lookedUpAgain' | 'deletedByApi';
      readonly server: string;
      readonly host: string | null;
    }
  | { readonly type: 'destroyed'; readonly server: string }
  | { readonly type: 'nodeWritten'; readonly host: string; readonly usage: HostUsage }
  | {
      readonly type: 'audited';
      readonly host: string;
      readonly counted: readonly string[];
      readonly moving: readonly string[];
    }
  | { readonly type: 'cacheUpdated'; readonly worker: string; readonly host: string; readonly trusted: boolean }
  | { readonly type: 'statusSet'; readonly host: string; readonly disabled: boolean }
  | { readonly type: 'crashed' | 'expired'; readonly host: string }
  | { readonly type: 'restarted'; readonly service: string }
  | { readonly type: 'driverSet'; readonly host: string; readonly broken: boolean }
  | ({ readonly type: 'drainBegun'; readonly servers: readonly string[] } & Drain)
  | { readonly type: 'clientSent'; readonly labels: readonly string[]; readonly left: number }
  /** The status is `null` if the request was refused. */
  | { readonly type: 'clientSaw'; readonly label: string; readonly server: string; readonly status: string | null }
  | HookFact
  | MoveFact;

export function note(fact: CloudFact): Effect {
  return { type: 'note', fact };
}

/** The kernel carries facts without knowing them, and `note` is the only way in. */
export function factsOf({ facts }: { readonly facts: readonly Fact[] }): readonly CloudFact[] {
  return facts as readonly CloudFact[];
}
