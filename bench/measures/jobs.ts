import { sample } from '../../src/check/sample.ts';
import { figure, judged, type Measure, modelOf, timed } from '../measure.ts';

const MEASURED_MS = 15_000;

/** By the clock, and from an empty table: starting a thread and filling its table are part of the price. */
async function runsASecond(jobs: number): Promise<number> {
  const model = modelOf('anti-affinity-3-on-3');
  const plan = { seed: 1, strategy: 'portfolio', runs: Infinity, timeMs: MEASURED_MS, jobs } as const;
  const { result, wall } = await timed(() => sample(model, plan));
  return result.runs / wall;
}

export const jobs: Measure = async () => {
  const two = await runsASecond(2);
  const one = await runsASecond(1);
  const against = `\`--jobs 1\`: ${figure(one)}`;
  return { rows: [{ measure: 'Runs/s with `--jobs 2`', ours: figure(two), against, ...judged(two / one, 1.7) }] };
};
