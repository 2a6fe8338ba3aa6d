// What each release has and lacks, gathered from the rows of the options and quirks. A scenario keeps a setting that
// its release lacks, so that another release can use it; a topology does not.

import { ERA_OF, type Era, type ReleaseName, WITH_PLACEMENT } from './eras.ts';
import { mapOptions, OPTION_ROWS, type OptionRow, type Settings } from './options.ts';
import { QUIRK_ROWS, type Quirks, quirksAt } from './quirks.ts';

export type { Era, ReleaseName };

export interface Release {
  readonly era: Era;
  readonly quirks: Quirks;
  readonly defaults: Settings;
}

function releaseNamed(name: ReleaseName): Release {
  return {
    era: ERA_OF[name],
    quirks: quirksAt(({ presentIn, fix }) => presentIn[name] ?? fix),
    defaults: mapOptions((row) =>
      row.defaultIn && name in row.defaultIn ? row.defaultIn[name] : row.default,
    ) as Settings,
  };
}

export const RELEASES = Object.fromEntries(
  (Object.keys(ERA_OF) as ReleaseName[]).map((name) => [name, releaseNamed(name)]),
) as Readonly<Record<ReleaseName, Release>>;

const SCOPES = new Map<string, Pick<OptionRow, 'eras' | 'weigher'>>([
  ...[...OPTION_ROWS, ...QUIRK_ROWS].map((row) => [row.name, row] as const),
  ['max_server_per_host', { eras: WITH_PLACEMENT }],
]);

const WEIGHERS = new Set(Object.values(RELEASES).flatMap(({ defaults }) => defaults.filter_scheduler.weight_classes));

/** Whether an option, a quirk or a key of a host or group does something in a release. */
export function actsIn(release: ReleaseName, name: string): boolean {
  const { eras, weigher } = SCOPES.get(name) ?? {};
  if (weigher !== undefined) return !lacksClass(release, weigher);
  return eras?.includes(ERA_OF[release]) ?? true;
}

/** The values without those that do nothing in the release. */
export function acting<Values extends object>(release: ReleaseName, values?: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([name]) => actsIn(release, name))) as Partial<Values>;
}

/** Whether a built-in filter or weigher came after the release, or was gone by then. */
export function lacksClass(release: ReleaseName, name: string): boolean {
  const { era, defaults } = RELEASES[release];
  if (WEIGHERS.has(name)) return !defaults.filter_scheduler.weight_classes.includes(name);
  if (name === 'AvailabilityZoneFilter') return release === '2026.1';
  return era === 'grizzly' && name === 'ServerGroupAffinityFilter';
}

/** Grizzly knows one policy, and only its filter enforces it. */
export function groupActsIn(
  release: ReleaseName,
  { policy }: { readonly policy: string },
  filters: readonly string[],
): boolean {
  if (ERA_OF[release] !== 'grizzly') return true;
  return policy === 'anti-affinity' && filters.includes('ServerGroupAntiAffinityFilter');
}
