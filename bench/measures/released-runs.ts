import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { figure, judged, type Measure, timed } from '../measure.ts';
import { libraryIn, skipped, THIS_BUILD } from '../released.ts';
import { TWENTY_ON_TWENTY } from './runs.ts';

const THIS_FILE = fileURLToPath(import.meta.url);
const TURNS = 3;
const RUNS_A_TURN = 300;
const TARGET = 2;

async function secondsOfTurn(build: ChildProcess, seed: number): Promise<number> {
  build.send(seed);
  const [answer] = await Promise.race([once(build, 'message'), once(build, 'exit').then(() => [undefined])]);
  if (answer === undefined) throw new Error('a build ended before it had made its runs');
  return answer;
}

/** Each build has a process, since sampling tunes its collector. They take turns, so that a busy machine slows both alike. */
export const releasedRuns: Measure = async ({ against }) => {
  const measure = 'Runs/s of `check()`, 20 boots on 20 hosts';
  if (against === undefined) return skipped(measure, TARGET);
  const builds = [THIS_BUILD, against].map((folder) => ({ child: fork(THIS_FILE, [folder]), seconds: 0 }));
  try {
    for (const { child } of builds) await secondsOfTurn(child, TURNS + 1);
    for (let seed = 1; seed <= TURNS; seed++)
      for (const build of builds) build.seconds += await secondsOfTurn(build.child, seed);
  } finally {
    for (const { child } of builds) child.kill();
  }
  const [ours = 0, theirs = 0] = builds.map(({ seconds }) => (TURNS * RUNS_A_TURN) / seconds);
  return {
    rows: [
      { measure, ours: figure(ours), against: `The other build: ${figure(theirs)}`, ...judged(ours / theirs, TARGET) },
    ],
  };
};

if (process.argv[1] === THIS_FILE) {
  process.on('message', async (seed: number) => {
    const { check } = await libraryIn(process.argv[2] as string);
    const { cpu } = await timed(() => check(TWENTY_ON_TWENTY, { seed, runs: RUNS_A_TURN, jobs: 1, out: null }));
    process.send?.(cpu);
  });
}
