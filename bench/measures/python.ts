import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../src/base/errors.ts';
import { sample } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario } from '../../src/cloud/open.ts';
import type { ScenarioInput } from '../../src/scenario/types.ts';
import { figure, type Measure, type Row, timed } from '../measure.ts';

const RUNS = 10_000;
const MOST_RATIO = 3;

const RACKS: ScenarioInput = {
  hosts: [{ name: 'h', count: 4, vcpus: 8, memory_mb: 16384, disk_gb: 200 }],
  aggregates: {
    'rack-1': { hosts: ['h-1', 'h-2'], metadata: { rack: '1' } },
    'rack-2': { hosts: ['h-3'], metadata: { rack: '2' } },
    'rack-3': { hosts: ['h-4'], metadata: { rack: '3' } },
  },
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
  groups: { db: { policy: 'anti-affinity' } },
  steps: [{ boot: 'db', burst: 3, flavor: 'small', group: 'db' }],
};

const TWINS = {
  'rack.ts': `export default { filters: { OnePerRack: (host, { group }, { aggregates }) =>
  !host.aggregates.some(({ name }) => aggregates[name].hosts.some((each) => group.hosts.includes(each))) } };`,
  'rack.py': `from nova.scheduler import filters
class OnePerRack(filters.BaseHostFilter):
    def host_passes(self, host, spec):
        return not any(each in spec.instance_group.hosts for rack in host.aggregates for each in rack.hosts)`,
};

/** By the clock, since Python works in other processes. Its start is left out, but not the tests of determinism. */
async function search(file: string, seed: number): Promise<{ seconds: number; steps: number }> {
  const { scenario, plugins } = openScenario(RACKS, { plugins: [file], python: 'zed' });
  const { result, wall } = await timed(() =>
    sample(compile(scenario, { plugins }), { seed, strategy: 'portfolio', runs: RUNS }),
  );
  return { seconds: wall, steps: result.steps };
}

async function compared(folder: string): Promise<Omit<Row, 'measure' | 'target'>> {
  const [script, python] = Object.keys(TWINS).map((name) => join(folder, name)) as [string, string];
  await search(script, 0);
  const [theirs, ours] = [await search(script, 1), await search(python, 1)];
  assert.equal(ours.steps, theirs.steps, 'the twins made different runs');
  const ratio = ours.seconds / theirs.seconds;
  return {
    ours: `${figure(ours.seconds)} s`,
    against: `Its TypeScript twin: ${figure(theirs.seconds)} s`,
    ratio: `${figure(ratio)}x`,
    verdict: ratio <= MOST_RATIO ? 'met' : 'missed',
  };
}

export const python: Measure = async () => {
  const row = { measure: `Time of ${figure(RUNS)} runs with a Python filter`, target: `at most ${MOST_RATIO}x` };
  const folder = mkdtempSync(join(tmpdir(), 'novarace-'));
  try {
    for (const [name, code] of Object.entries(TWINS)) writeFileSync(join(folder, name), code);
    return { rows: [{ ...row, ...(await compared(folder)) }] };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    console.error(error.message);
    return { rows: [{ ...row, ours: 'needs Nova', against: '', ratio: '', verdict: 'skipped' }] };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};
