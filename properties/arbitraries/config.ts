import fc from 'fast-check';
import { actsIn, hasPlacement, releaseOf } from '../../src/nova/releases.ts';
import type { Scenario } from '../../src/scenario/types.ts';
import { mostly, seldom, withoutUndefined } from './draws.ts';
import { type Bounds, isAboutMoves } from './options.ts';

/** Without Placement, a resource has no limit unless its filter sets one. */
function capacityFilters({ release }: Bounds): string[] | undefined {
  if (hasPlacement(release)) return undefined;
  const { defaults } = releaseOf(release);
  return [...new Set([...defaults.filter_scheduler.enabled_filters, 'CoreFilter', 'DiskFilter'])];
}

function section<Fields extends object>(
  fields: { [Key in keyof Fields]: fc.Arbitrary<Fields[Key]> },
): fc.Arbitrary<Fields> {
  return fc.record<Fields>(fields).map((values) => withoutUndefined(values as Fields));
}

/** Only options that give no invariant up: the late check and the quota recheck stay on. */
export function arbitraryConfig(bounds: Bounds): fc.Arbitrary<Scenario['config']> {
  const ifActing = <Value>(name: string, option: fc.Arbitrary<Value>): fc.Arbitrary<Value | undefined> =>
    actsIn(bounds.release, name) ? option : fc.constant(undefined);
  return section({
    DEFAULT: section({
      cpu_allocation_ratio: mostly(1, 5, fc.constant(2)),
      ram_allocation_ratio: mostly(1, 5, fc.constant(1.5)),
      max_concurrent_builds: ifActing('max_concurrent_builds', seldom(6, 1)),
      ...(isAboutMoves(bounds.operations) && {
        allow_resize_to_same_host: seldom(4, true),
        max_concurrent_live_migrations: seldom(3, 2),
        migrate_max_retries: seldom(6, 0),
      }),
    }),
    scheduler: section({ workers: fc.integer({ min: 1, max: 2 }), max_attempts: seldom(2, 2, 1) }),
    filter_scheduler: section({
      enabled_filters: fc.constant(capacityFilters(bounds)),
      host_subset_size: seldom(1, 2),
      ram_weight_multiplier: seldom(4, -1),
      track_instance_changes: ifActing('track_instance_changes', seldom(5, false)),
    }),
    quota: section({
      instances: seldom(8, 1, 2, 3),
      cores: seldom(isAboutMoves(bounds.operations) ? 3 : 12, 2, 3),
      server_group_members: ifActing('server_group_members', seldom(8, 1, 2)),
    }),
  });
}
