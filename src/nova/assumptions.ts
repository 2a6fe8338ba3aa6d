// What the model takes for granted about a release whose own flow it does not follow step by step.

import { quoted } from '../base/printable.ts';
import { CHANGES } from './changes.ts';
import { isAmong, OLDEST_READ, type ReleaseName, type Versions, versionOf } from './versions.ts';

/** The versions whose recorded runs the model is tested against. */
const CHECKED = ['22.0.1', '26.2.2', '31.0.0'];

interface Assumption extends Versions {
  /** A clause that follows "is assumed". */
  readonly assumed: string;
}

/** Whose steps a version is given. Grizzly and Mitaka have their own. */
const BORROWED_FLOWS: readonly Assumption[] = [
  { until: OLDEST_READ, assumed: `to behave as ${OLDEST_READ} does, the oldest version that was read` },
  { from: '2013.2', until: '2014.1', assumed: 'to take the steps of grizzly, which has no affinity groups' },
  { from: '2014.1', until: '13.0.0', assumed: 'to take the steps of mitaka' },
  { from: '14.0.0', until: '15.0.0', assumed: 'to take the steps of mitaka' },
  {
    from: '15.0.0',
    until: CHANGES.placement.from,
    assumed: 'to take the steps of mitaka, though it asks Placement for hosts and creates a row only after scheduling',
  },
  { from: '34.0.0', assumed: 'to behave as 33.0.2 does, the newest version that was read' },
];

export const ASSUMPTIONS: readonly Assumption[] = [
  ...BORROWED_FLOWS,
  {
    from: CHANGES.placement.from,
    until: '34.0.0',
    assumed: 'to take the steps of zed, apart from the quirks and changes that were read from its source',
  },
  {
    from: CHANGES.placement.from,
    until: CHANGES.alternates.from,
    assumed: "to delete a failed build's allocation before it asks for another host, though it does so afterwards",
  },
  {
    from: CHANGES.placement.from,
    until: CHANGES.failedBuilds.from,
    assumed: 'to keep a host enabled after many failed builds in a row, though the host disables itself',
  },
  {
    from: CHANGES.placement.from,
    until: '18.1.0',
    assumed: 'to give up on a first call to the scheduler that times out, though it calls again',
  },
  {
    from: CHANGES.placement.from,
    until: '20.0.0',
    assumed: 'to test no limits on the host, though it does if RamFilter, CoreFilter or DiskFilter is enabled',
  },
  {
    from: CHANGES.placement.from,
    until: '21.0.0',
    assumed: 'to free the allocation of a deleted server that never reached a cell, though it can leak',
  },
  { from: '33.0.0', assumed: 'to run on green threads, though it can use native ones' },
];

function clausesOf(release: ReleaseName, rows: readonly Assumption[]): string[] {
  const version = versionOf(release);
  if (version === undefined || CHECKED.includes(version)) return [];
  return rows.filter((row) => isAmong(version, row)).map(({ assumed }) => assumed);
}

/** What a verdict on this release takes for granted, as sentences. There are none where its own flow is modelled. */
export function assumptionsOf(release: ReleaseName): string[] {
  const version = versionOf(release);
  const subject = `Nova ${version}${version === release ? '' : ` (${release})`}`;
  return clausesOf(release, ASSUMPTIONS).map((clause, index) => `${index ? 'It' : subject} is assumed ${clause}.`);
}

/** A warning for a release that is given the whole flow of another. */
export function borrowedFlowNotice(release: ReleaseName): string | undefined {
  const [clause] = clausesOf(release, BORROWED_FLOWS);
  return clause && `the flow of release ${quoted(release)} is not modelled, so it is assumed ${clause}.`;
}
