// What each release has and lacks, gathered from the rows of the changes, classes, options and quirks. A scenario
// keeps a setting that its release lacks, so that another release can use it; a topology does not.

import { CHANGES, type Change } from './changes.ts';
import { FILTER_VERSIONS, WEIGHER_VERSIONS } from './classes.ts';
import { mapOptions, OPTION_ROWS, type OptionRow, type OptionValue, type Settings } from './options.ts';
import { QUIRK_ROWS, type Quirks, quirksAt } from './quirks.ts';
import { isAmong, OLDEST_READ, type ReleaseName, unknownRelease, type Versions, versionOf } from './versions.ts';

export type { ReleaseName };

export interface Release {
  /** The Nova version whose rows it gets. */
  readonly version: string;
  readonly has: Readonly<Record<Change, boolean>>;
  readonly quirks: Quirks;
  readonly defaults: Settings;
  /** The built-in filters and weighers that came after it, or were gone by then. */
  readonly lacking: ReadonlySet<string>;
}

const CLASSES = new Map<string, Versions>(Object.entries({ ...FILTER_VERSIONS, ...WEIGHER_VERSIONS }));

const SCOPES = new Map<string, Versions | undefined>([
  ...[...OPTION_ROWS, ...QUIRK_ROWS].map((row) => [row.name, row.actsIn] as const),
  ['max_server_per_host', CHANGES.membersOnHost],
]);

function gather(name: ReleaseName): Release {
  const named = versionOf(name);
  if (named === undefined) throw new RangeError(unknownRelease(name));
  const version = isAmong(named, { from: OLDEST_READ }) ? named : OLDEST_READ;
  const holds = (versions: Versions = {}): boolean => isAmong(version, versions);
  const defaultOf = (row: OptionRow): OptionValue => {
    const value = (row.defaultIn?.find(holds) ?? { value: row.default }).value;
    return Array.isArray(value) ? value.filter((item) => holds(CLASSES.get(item))) : value;
  };
  return {
    version,
    has: Object.fromEntries(Object.entries(CHANGES).map(([change, row]) => [change, holds(row)])) as Release['has'],
    quirks: quirksAt(({ presentIn, fix, isPolicy }) =>
      name === 'patched' && !isPolicy ? fix : (presentIn.find(holds)?.value ?? fix),
    ),
    defaults: mapOptions(defaultOf) as Settings,
    lacking: new Set([...CLASSES].flatMap(([className, versions]) => (holds(versions) ? [] : className))),
  };
}

const gathered = new Map<ReleaseName, Release>();

/** @throws RangeError if the name is no release's. */
export function releaseOf(name: ReleaseName): Release {
  const release = gathered.get(name) ?? gather(name);
  gathered.set(name, release);
  return release;
}

export function isIn(release: ReleaseName, versions: Versions = {}): boolean {
  return isAmong(releaseOf(release).version, versions);
}

export function hasPlacement(release: ReleaseName): boolean {
  return releaseOf(release).has.placement;
}

/** Whether an option, a quirk or a key of a host or group does something in a release. */
export function actsIn(release: ReleaseName, name: string): boolean {
  return isIn(release, SCOPES.get(name));
}

/** The values without those that do nothing in the release. */
export function acting<Values extends object>(release: ReleaseName, values?: Values): Partial<Values> {
  return Object.fromEntries(Object.entries(values ?? {}).filter(([name]) => actsIn(release, name))) as Partial<Values>;
}

export function lacksClass(release: ReleaseName, name: string): boolean {
  return releaseOf(release).lacking.has(name);
}

/** Before server groups there is one policy, and only its filter enforces it. */
export function groupActsIn(
  release: ReleaseName,
  { policy }: { readonly policy: string },
  filters: readonly string[],
): boolean {
  if (!releaseOf(release).has.serverGroups) {
    return policy === 'anti-affinity' && filters.includes('ServerGroupAntiAffinityFilter');
  }
  return !policy.startsWith('soft-') || !lacksClass(release, 'ServerGroupSoftAffinityWeigher');
}
