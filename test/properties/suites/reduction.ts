import fc from 'fast-check';
import { expect } from 'vitest';
import { arbitraryScenario } from '../../../properties/arbitraries/scenario.ts';
import { exhaust } from '../../../src/check/exhaust.ts';
import { compile } from '../../../src/cloud/compile.ts';
import { requestsOf } from '../../../src/scenario/requests.ts';

const BOUNDS = {
  maxHosts: 2,
  operations: ['multi-create', 'force-host', 'delete', 'audit', 'disable', 'break', 'restart', 'down'],
};
const FAULTS = ['spawn_failures', 'audits', 'restarts', 'lost_messages', 'timeouts'];
const MOST_REQUESTS = 3;
const MOST_STATES = 25_000;

/** One kind of fault at a time and few operations, or the unreduced search would seldom finish. */
export function smallScenario(release, maxServers, leastFaults) {
  return fc
    .tuple(
      arbitraryScenario({ ...BOUNDS, release, maxServers }),
      fc.noBias(fc.subarray(FAULTS, { minLength: leastFaults, maxLength: 1 })),
    )
    .map(([scenario, faults]) => ({ ...scenario, faults: Object.fromEntries(faults.map((name) => [name, 1])) }))
    .filter(({ steps }) => steps.flatMap(requestsOf).length <= MOST_REQUESTS);
}

function findings({ tally, witnesses }) {
  return {
    outcomes: Object.fromEntries([...tally.outcomes].map(([text, { count }]) => [text, count])),
    finalStates: tally.runs,
    violated: [...witnesses.keys()].sort(),
  };
}

/** Whether a case counts depends on its size alone, not on how far this machine got before it was stopped. */
async function unreduced(model) {
  const stop = new AbortController();
  const onProgress = ({ done }) => done > MOST_STATES && stop.abort();
  const full = await exhaust(model, { reduce: false, signal: stop.signal, onProgress, memoryMb: Infinity });
  return full.exhaustion.complete && full.states <= MOST_STATES ? full : undefined;
}

export function comparison(plugins) {
  const met = { compared: 0, faulty: 0, racing: 0, violated: 0 };
  const agree = async (scenario) => {
    const model = compile(scenario, { plugins });
    const full = await unreduced(model);
    if (!full) return;
    const reduced = await exhaust(model, { memoryMb: Infinity });
    expect(findings(reduced)).toEqual(findings(full));
    met.compared++;
    if (Object.keys(scenario.faults).length > 0) met.faulty++;
    if (full.tally.outcomes.size > 1) met.racing++;
    if (full.witnesses.size > 0) met.violated++;
  };
  const compare = (scenarios, numRuns) =>
    fc.assert(fc.asyncProperty(scenarios, agree), { seed: 1, numRuns, endOnFailure: true });
  return { met, compare };
}
