import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { figure, judged, type Measure } from '../measure.ts';
import { skipped, THIS_BUILD } from '../released.ts';

const TARGET = 5;
const TURNS = 3;

/** From reading the scenario to the verdict, as the command itself reports it. */
function secondsOfProof(folder: string): number {
  const command = [resolve(folder, 'dist/src/cli/main.js'), 'check', 'anti-affinity-3-on-3', '--exhaustive', '--json'];
  const { verdict, seconds } = JSON.parse(execFileSync(process.execPath, command, { encoding: 'utf8' }));
  assert(verdict === 'proved', `the build in ${folder} did not prove it`);
  return seconds;
}

export const releasedProof: Measure = async ({ against }) => {
  const measure = 'Proof of `anti-affinity-3-on-3`, one thread';
  if (against === undefined) return skipped(measure, TARGET);
  const turns = Array.from({ length: TURNS }, () => [secondsOfProof(THIS_BUILD), secondsOfProof(against)]);
  const [ours = 0, theirs = 0] = [0, 1].map((side) => Math.min(...turns.map((turn) => turn[side] as number)));
  const row = { measure, ours: `${figure(ours)} s`, against: `The other build: ${figure(theirs)} s` };
  return { rows: [{ ...row, ...judged(theirs / ours, TARGET) }] };
};
