import fc from 'fast-check';
import { expect } from 'vitest';
import { arbitraryScenario } from '../../../properties/arbitraries/scenario.ts';
import { forProofs } from '../../../src/check/prover.ts';
import { alikeIn } from '../../../src/cloud/alike.ts';
import { outcomeOf } from '../../../src/cloud/read-outcome.ts';
import { requestsOf } from '../../../src/scenario/requests.ts';
import { INTACT, REDUCTIONS, unreduced } from '../../search/reductions.ts';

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

/** The first boot of a generated scenario races its like, which two boots that are drawn apart seldom are. */
export function twinScenario(release, more = {}) {
  return arbitraryScenario({ release, maxHosts: 2, maxServers: 2, operations: [], faults: [], ...more }).map(
    (scenario) => {
      const first = scenario.steps.flatMap(requestsOf).find(({ boot }) => boot);
      return { ...scenario, steps: [{ parallel: [first, { ...first, boot: 'twin' }] }] };
    },
  );
}

export function subjectOf(scenario, options = {}) {
  const model = forProofs({ scenario, options });
  const { kernel } = model;
  return { kernel, alike: alikeIn(model), endOf: (world) => JSON.stringify(outcomeOf(kernel.view(world))) };
}

export function comparison(plugins, { reductions = Object.keys(REDUCTIONS), mostStates = MOST_STATES } = {}) {
  const met = { compared: 0, faulty: 0, racing: 0, violated: 0, fewerStates: new Set() };
  const agree = (scenario) => {
    const subject = subjectOf(scenario, { plugins });
    const full = unreduced(subject, mostStates);
    if (!full) return;
    const { states: plainly } = REDUCTIONS.joins(INTACT, subject);
    for (const name of reductions) {
      const { found, states } = REDUCTIONS[name](INTACT, subject);
      expect(found, name).toEqual(full.found);
      if (states < plainly) met.fewerStates.add(name);
    }
    met.compared++;
    if (Object.keys(scenario.faults).length > 0) met.faulty++;
    if (full.found.ends.length > 1) met.racing++;
    if (full.found.violated.length > 0) met.violated++;
  };
  const compare = (scenarios, numRuns) =>
    fc.assert(fc.property(scenarios, agree), { seed: 1, numRuns, endOnFailure: true });
  return { met, compare };
}
