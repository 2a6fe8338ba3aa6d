import { fileURLToPath } from 'node:url';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { arbitraryScenario } from '../../properties/arbitraries/scenario.ts';
import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { exhaust } from '../../src/check/exhaust.ts';
import { SampledSearch, samplerFor } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { openScenario, pluginSet } from '../../src/cloud/open.ts';
import { QUIRK_ROWS } from '../../src/nova/quirks.ts';
import { explain } from '../../src/report/explain.ts';
import { Follower } from '../../src/search/follow.ts';
import { play } from '../../src/search/play.ts';
import { minimiseSync, unshrunk } from '../../src/shrink/minimise.ts';

const SEED = Number(process.env.SHRINK_SEED ?? 1);
const VIOLATIONS = Number(process.env.SHRINK_VIOLATIONS ?? 6);
const SLIP = fileURLToPath(new URL('../fixtures/verdicts/slip.yaml', import.meta.url));
const PLAN = { seed: 1, strategy: 'portfolio' };

// Too small a cloud violates this with no race, which tempts a shrinker.
const check = ({ servers }) => (Object.values(servers).some(({ status }) => status === 'ERROR') ? 'failed' : undefined);
const plugins = pluginSet([{ properties: { 'all-placed': { when: 'at-rest', check } } }]);
const modelOf = (scenario, ...properties) => compile(scenario, { plugins, properties });

const requestsOf = (step) => step.parallel ?? [step];
const serversOf = ({ boot, count = 1 }) =>
  count === 1 ? [boot] : Array.from({ length: count }, (_, index) => `${boot}-${index + 1}`);
const isAbout = (request, other) => 'delete' in request && 'boot' in other && serversOf(other).includes(request.delete);

/** A delete that is listed before its boot follows it at once. */
function asListed({ steps }) {
  const all = steps.flatMap(requestsOf);
  return all.flatMap((request, index) =>
    all.slice(index).some((later) => isAbout(request, later))
      ? []
      : [request, ...all.slice(0, index).filter((earlier) => isAbout(earlier, request))],
  );
}

const permutations = (items) =>
  items.length < 2
    ? [items]
    : items.flatMap((item, index) => permutations(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));

const everyOrder = ({ steps }) =>
  steps
    .map((step) => permutations(requestsOf(step)))
    .reduce((orders, ends) => orders.flatMap((start) => ends.map((end) => [...start, ...end])), [[]])
    .filter((order) => order.every((request, index) => !order.slice(index).some((later) => isAbout(request, later))));

async function holdsIn(scenario, orders, property) {
  for (const steps of orders)
    if ((await exhaust(modelOf({ ...scenario, steps }, property))).witnesses.size > 0) return false;
  return true;
}

/** Whether some request or fault begins while another still has steps to take. */
function overlaps({ scenario, choices }) {
  const boots = scenario.steps.flatMap(requestsOf).filter((request) => 'boot' in request);
  const owners = choices
    .filter(({ kind }) => kind !== 'rest')
    .map(({ thread }) => boots.find((boot) => serversOf(boot).includes(thread))?.boot ?? thread);
  return owners.filter((owner, index) => owner !== owners[index - 1]).length > new Set(owners).size;
}

/** What is left of a trace's violation with each quirk fixed. */
function underEachFix({ scenario, choices, violations: [{ property }] }) {
  const { quirks } = modelOf(scenario).env;
  return QUIRK_ROWS.filter(({ name, fix }) => quirks[name] !== fix).map(({ name, fix }) => {
    const { kernel } = modelOf({ ...scenario, quirks: { ...scenario.quirks, [name]: fix } }, property);
    return { name, left: play(kernel, new Follower(kernel, choices), { until: property }).findings[0]?.message };
  });
}

/** Most violations show in a plain run of their requests in turn, so only one in three may be of that kind. */
function* violations(resources) {
  // Faults make the exhaustive searches slow, so only even seeds have them.
  const small = { maxHosts: 3, maxServers: 3, faults: SEED % 2 === 0 ? undefined : [] };
  const scenarios = resources
    ? arbitraryScenario({ ...small, resources })
    : fc.oneof(arbitraryScenario(small), arbitraryScenario({ ...small, release: 'mitaka' }));
  let count = 0;
  // A short run of the generator rarely meets a scenario that tempts a shrinker, so one comes first.
  yield { scenario: openScenario(SLIP).scenario, property: 'all-placed', run: 0 };
  for (const scenario of fc.sample(scenarios, { seed: SEED, numRuns: VIOLATIONS * 50 })) {
    if (scenario.steps.every((step) => !step.parallel) || scenario.steps.flatMap(requestsOf).length > 4) continue;
    const search = new SampledSearch(modelOf(scenario, ...PROPERTY_NAMES, 'all-placed'), PLAN);
    for (let run = 0; run < 12; run++) search.sample(run);
    for (const [property, run] of search.tally.firstRuns) {
      const plainlyViolates = (steps) => {
        const { kernel } = modelOf({ ...scenario, steps }, property);
        return play(kernel, new Follower(kernel, [])).findings.length > 0;
      };
      if (count % 3 > 0 && everyOrder(scenario).some(plainlyViolates)) continue;
      yield { scenario, property, run };
      if (++count === VIOLATIONS) return;
    }
  }
}

it.each([false, true])(
  'keeps the cause of generated violations, and tells the truth of their requests in turn (resources: %s)',
  {
    timeout: VIOLATIONS * 20_000,
  },
  async (resources) => {
    const told = { 'No race': 0, Race: 0, Order: 0 };
    for (const { scenario, property, run } of violations(resources)) {
      const found = [modelOf(scenario, property), (own) => samplerFor(own, PLAN, run), property];
      const trace = minimiseSync(...found);
      const story = explain(trace);
      const context = `${story}\n${JSON.stringify(scenario)}`;
      const verdict = /^(No race|Race|Order)/m.exec(story)?.[1];
      told[verdict]++;

      const holds = await holdsIn(scenario, [asListed(scenario)], property);
      expect(verdict !== 'No race', context).toBe(holds);
      expect(await holdsIn(trace.scenario, [asListed(trace.scenario)], property), context).toBe(holds);
      if (verdict === 'Race') expect(overlaps(trace), context).toBe(true);
      if (holds && (await holdsIn(scenario, everyOrder(scenario), property))) {
        expect(await holdsIn(trace.scenario, everyOrder(trace.scenario), property), context).toBe(true);
        expect(story, context).not.toMatch(/not in (every other order|the order of this run)/);
      }

      const original = await unshrunk(...found);
      const cures = trace.diagnosis.cures.map(({ setting }) => setting);
      for (const { name, left } of underEachFix(original)) {
        if (left === undefined) expect(cures, context).toContain(name);
        if (left === original.violations[0].message) expect(cures, context).not.toContain(name);
      }
    }
    expect(told.Race).toBeGreaterThan(VIOLATIONS / 6);
    expect(told['No race']).toBeGreaterThan(VIOLATIONS / 12);
    expect(told.Race + told['No race'] + told.Order).toBe(VIOLATIONS + 1);
  },
);
