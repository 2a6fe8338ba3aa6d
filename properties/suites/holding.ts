import { EVERY_FIX } from '../../src/nova/quirks.ts';
import type { ReleaseName } from '../../src/nova/releases.ts';
import { OPERATIONS, type ScenarioOptions } from '../arbitraries/options.ts';
import { PROPERTIES } from '../invariants/index.ts';
import type { Suite } from './search.ts';

const INVARIANTS = PROPERTIES.filter(({ kind }) => kind === 'invariant').map(({ name }) => name);

const MOVES: ScenarioOptions = {
  operations: [...OPERATIONS.keys()].filter((kind) => kind !== 'restart' && kind !== 'drain'),
  maxServers: 4,
  faults: ['spawn_failures', 'audits', 'cleanup_failures'],
};

const DRAINS: ScenarioOptions = { ...MOVES, operations: [...(MOVES.operations ?? []), 'drain'] };

function stock(release: ReleaseName): Suite {
  return { name: release, options: { release }, properties: INVARIANTS, excusesQuirks: true };
}

function fixed(release: ReleaseName): Suite {
  return { name: `${release} with every fix`, options: { release, quirks: EVERY_FIX }, properties: INVARIANTS };
}

/** The suites for any release: as it is, and with every fix. */
export function suitesOf(release: ReleaseName): Suite[] {
  const own = HOLDING_SUITES.filter(({ options }) => options.release === release);
  return own.length > 0 ? own : [stock(release), fixed(release)];
}

/** Each checks every invariant. */
export const HOLDING_SUITES: readonly Suite[] = [
  { name: 'patched', options: { release: 'patched' }, properties: INVARIANTS },
  { name: 'patched with moves', options: { release: 'patched', ...MOVES }, properties: INVARIANTS },
  { name: 'patched with moves and drains', options: { release: 'patched', ...DRAINS }, properties: INVARIANTS },
  { name: 'patched with resources', options: { release: 'patched', resources: true }, properties: INVARIANTS },
  {
    name: 'patched with resources and moves',
    options: { release: 'patched', resources: true, ...MOVES },
    properties: INVARIANTS,
  },
  stock('zed'),
  { ...stock('2025.1'), name: '2025.1 with moves', options: { release: '2025.1', ...MOVES } },
  stock('mitaka'),
  fixed('pike'),
  fixed('mitaka'),
  fixed('grizzly'),
];
