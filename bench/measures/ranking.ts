import assert from 'node:assert/strict';
import { type RankInput, rank } from '../../src/library/index.ts';
import { figure, type Measure } from '../measure.ts';
import { releasedLibrary } from '../released.ts';

const HOSTS = 1000;
const CALLS = 3000;
const MOST_SLOWDOWN = 1.1;

const INPUT: RankInput = {
  hosts: Array.from({ length: HOSTS }, (_, index) => ({
    name: `h${index}`,
    vcpus_used: index % 13,
    memory_mb_used: 512 * (index % 47),
    disk_gb_used: 10 * (index % 31),
  })),
};

const median = (times: number[]): number => times.sort((a, b) => a - b)[times.length >> 1] as number;

/** The two take turns, so that a busy machine slows both alike. */
export const ranking: Measure = async (settings) => {
  const measure = 'Ranking a plain flavor on 1,000 hosts';
  const target = `at most ${MOST_SLOWDOWN}x`;
  const released = await releasedLibrary(settings);
  if (!released)
    return { rows: [{ measure, ours: '', against: 'needs --against', ratio: '', target, verdict: 'skipped' }] };
  assert.deepEqual(rank(INPUT), released.rank(INPUT));
  const times = [rank, released.rank].map((call) => ({ call, ms: [] as number[] }));
  for (let turn = 0; turn < CALLS; turn++) {
    for (const { call, ms } of times) {
      const start = performance.now();
      call(INPUT);
      ms.push(performance.now() - start);
    }
  }
  const [ours = 0, theirs = 0] = times.map(({ ms }) => median(ms));
  const verdict = ours / theirs <= MOST_SLOWDOWN ? 'met' : 'missed';
  const ratio = `${figure(ours / theirs)}x`;
  return {
    rows: [
      { measure, ours: `${figure(ours)} ms`, against: `the other build: ${figure(theirs)} ms`, ratio, target, verdict },
    ],
  };
};
