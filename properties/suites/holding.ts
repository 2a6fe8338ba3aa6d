import { EVERY_FIX } from '../../src/nova/quirks.ts';
import { RELEASES, type ReleaseName } from '../../src/nova/releases.ts';
import { boundsOf } from '../arbitraries/options.ts';
import { PROPERTIES } from '../invariants/index.ts';
import { QUIRK_TABLE } from './quirk-table.ts';
import type { Suite } from './search.ts';

const INVARIANTS = PROPERTIES.filter(({ kind }) => kind === 'invariant').map(({ name }) => name);

function stock(release: ReleaseName): Suite {
  const present = QUIRK_TABLE.filter(({ quirk, value }) => RELEASES[release].quirks[quirk] === value);
  const broken = present.flatMap(({ breaks, alsoBreaks = [], onlyWith }) => (onlyWith ? [] : [breaks, ...alsoBreaks]));
  const operations = boundsOf({}).operations.filter((kind) => !present.some(({ onlyWith }) => onlyWith === kind));
  return {
    name: release,
    options: { release, operations },
    properties: INVARIANTS.filter((name) => !broken.includes(name)),
  };
}

function fixed(release: ReleaseName): Suite {
  return { name: `${release} with every fix`, options: { release, quirks: EVERY_FIX }, properties: INVARIANTS };
}

/** The suites in which any violation is a failure. */
export const HOLDING_SUITES: readonly Suite[] = [
  { name: 'patched', options: { release: 'patched' }, properties: INVARIANTS },
  stock('zed'),
  stock('mitaka'),
  fixed('mitaka'),
  fixed('grizzly'),
];
