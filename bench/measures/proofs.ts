import assert from 'node:assert/strict';
import { exhaust } from '../../src/check/exhaust.ts';
import { figure, judged, type Measure, modelOf, type Row, timed } from '../measure.ts';

const MOST_MEGABYTES = 2048;

async function proof(name: string, novaRuns: number, novaSeconds: number): Promise<Row> {
  const { result, wall } = await timed(() => exhaust(modelOf(name)));
  assert(result.exhaustion.complete && result.witnesses.size === 0, `${name} was not proved`);
  const megabytes = process.resourceUsage().maxRSS / 1024;
  return {
    measure: `Whole proof of \`${name}\`, under 2 GB`,
    ours: `${figure(wall)} s, ${figure(megabytes)} MB`,
    against: `real Nova: ${novaRuns} × ${figure(novaSeconds)} s`,
    ...judged((novaRuns * novaSeconds) / wall, 1),
    ...(megabytes > MOST_MEGABYTES && { verdict: 'missed' }),
  };
}

export const proofs: Measure = async ({ novaTwo, novaThree }) => ({
  rows: [await proof('anti-affinity-2-on-2', 1, novaTwo), await proof('anti-affinity-3-on-3', 50, novaThree)],
});
