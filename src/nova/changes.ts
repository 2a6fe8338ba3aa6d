// One row for each change to Nova that the model follows and that is neither a quirk, an option nor a class.

import type { Versions } from './versions.ts';

interface ChangeRow {
  readonly from: NonNullable<Versions['from']>;
  /** What Nova does from then on, as a sentence. */
  readonly meaning: string;
}

export const CHANGES = {
  forcedHostIsFinal: { from: '2013.2', meaning: 'A boot on a forced host is not rescheduled.' },
  filtersRunOnce: { from: '2013.2', meaning: 'Some filters run only for the first server of a multi-create.' },
  serverGroups: { from: '2014.1', meaning: 'Groups have a policy, and a host checks anti-affinity late.' },
  scaledWeights: { from: '2014.1', meaning: "Each weigher's values are scaled before they are multiplied." },
  swapIsDisk: { from: '2014.1', meaning: 'DiskFilter counts swap.' },
  lastErrorQuoted: { from: '2014.2', meaning: 'The fault for running out of attempts quotes the last error.' },
  policySupportChecked: { from: '2015.1', meaning: 'A group is refused unless its filter or weigher is enabled.' },
  lateAffinityCheck: { from: '12.0.0', meaning: 'A host checks affinity late too.' },
  maxRetriesFault: { from: '12.0.0', meaning: 'Running out of attempts gives MaxRetriesExceeded, not NoValidHost.' },
  loneHostUnweighed: { from: '12.0.0', meaning: 'A lone host is not weighed.' },
  serverFitsHost: { from: '12.0.0', meaning: "RamFilter and CoreFilter refuse a server above the host's own size." },
  diskFitsHost: { from: '14.0.0', meaning: "DiskFilter refuses a server above the host's own size." },
  optionSections: { from: '15.0.0', meaning: 'Scheduling and quota options have sections of their own.' },
  placement: {
    from: '16.0.0',
    meaning: 'The scheduler claims in Placement, and quotas are counted instead of reserved.',
  },
  failedBuilds: { from: ['16.1.5', '17.0.6'], meaning: 'A host reports its failed builds to the scheduler.' },
  alternates: { from: '17.0.0', meaning: 'A failed build goes to an alternate, and the scheduler is not asked again.' },
  cappedCandidates: { from: '17.0.0', meaning: 'The scheduler asks Placement for a limited number of candidates.' },
  uncappedAffinity: {
    from: ['17.0.12', '18.2.2', '19.0.1'],
    meaning: 'That limit is lifted for a request that refers to other servers.',
  },
  membersOnHost: {
    from: '18.0.0',
    meaning:
      "The anti-affinity filter counts members in the worker's list of a host's servers, up to `max_server_per_host`, and the worker adds its own choices to that list.",
  },
  interruptedBuilds: {
    from: ['18.3.0', '19.1.0', '20.0.1'],
    meaning: 'A host that starts fails the builds that were allocated to it and had not claimed.',
  },
  aggregateMultipliers: { from: '19.0.0', meaning: "An aggregate can override a weigher's multiplier." },
  initialRatios: { from: '19.0.0', meaning: 'Each allocation ratio has an `initial_` form.' },
  disabledTrait: { from: '20.0.0', meaning: 'Placement leaves disabled hosts out, even a forced one.' },
  membersFromMappings: {
    from: '20.0.0',
    meaning: "A member stops counting against its group's quota as soon as the API has accepted its delete.",
  },
  resources: {
    from: '20.0.0',
    meaning:
      'NUMA cells, PCI devices, traits, further resource classes, volumes and `min_count` are modelled. Older releases count pinned CPUs in another way.',
  },
  freshBounds: {
    from: '22.0.0',
    meaning: 'A weigher scales over the hosts at hand, and forgets the extremes of earlier requests.',
  },
  moves: { from: '22.0.0', meaning: 'Moves and outages are modelled. Older releases move servers in other ways.' },
  forcedZone: { from: '23.1.0', meaning: 'The API replaces the zone of a forced boot by that of its host.' },
  overQuotaFault: { from: '25.0.0', meaning: 'A group with too many members gives OverQuota, not QuotaError.' },
  sortedCells: { from: '25.0.0', meaning: "A fit sorts the host's cells, to pack or to spread the guests." },
  resizeRenewsDevices: {
    from: ['25.2.1', '26.0.0'],
    meaning: "A resize is scheduled by the new flavor's devices, and no longer by those of the boot.",
  },
  dropUntracksServer: {
    from: '27.0.0',
    meaning: 'Dropping the claim of a resize to the same host also takes the server off the list of those tracked.',
  },
  evacuationLoadsContext: {
    from: '28.0.0',
    meaning:
      'A failed evacuation frees the cells of the migration context that the API read, not those that it claimed.',
  },
  pinnedNeedsFreePages: {
    from: '30.0.0',
    meaning: "A pinned guest with no page size needs free small pages, and not only a share of the cell's free memory.",
  },
  tenantPrefix: {
    from: '30.0.0',
    meaning: 'AggregateMultiTenancyIsolation reads every key that starts with `filter_tenant_id`.',
  },
} as const satisfies Record<string, ChangeRow>;

export type Change = keyof typeof CHANGES;
