import { compile, type Model } from '../cloud/compile.ts';
import type { Choice } from '../kernel/choice.ts';
import { OPTION_ROWS } from '../nova/options.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { isBoot, namesOf, removes, requestsOf, serverNames, verbOf } from '../scenario/requests.ts';
import type { RequestEntry, Scenario } from '../scenario/types.ts';
import { VERBS } from '../scenario/verbs.ts';
import { Follower } from '../search/follow.ts';
import type { Finding } from '../search/play.ts';
import { decisiveRaces } from '../search/races.ts';
import { choicesOf, type Entry } from '../search/record.ts';
import { witness } from '../search/shrink.ts';
import type { Work } from '../search/work.ts';
import type { Diagnosis } from '../trace/trace.ts';

/** Replays on more than this many steps would make the experiments slower than the search. */
const MAX_DIAGNOSED_STEPS = 3_000;

function* violates(model: Model, scenario: Scenario, choices: readonly Choice[], property: string): Work<boolean> {
  const { kernel } = compile(scenario, { ...model.options, properties: [property], stepping: 'direct' });
  return (yield* witness(kernel, new Follower(kernel, choices), property)) !== undefined;
}

/** Within a step, a request about a server comes after its boot, and its removal comes last. */
const lateness = (request: RequestEntry): number =>
  Number(VERBS[verbOf(request)].target === 'server') + Number(removes(request));

/** Whether it also happens when each request has a step to itself. Faults stay with the request that they hit. */
function* happensInSequence(model: Model, choices: readonly Choice[], property: string): Work<boolean> {
  const requests = model.scenario.steps.flatMap((step) =>
    requestsOf(step).toSorted((a, b) => lateness(a) - lateness(b)),
  );
  const owners = new Map<string, number>();
  for (const [index, request] of requests.entries()) {
    const threads = [namesOf(request).thread, ...(isBoot(request) ? serverNames(request) : [])];
    for (const thread of threads) owners.set(thread, index);
  }
  let owner = -1;
  const inSequence = choices
    .filter(({ kind }) => kind !== 'rest')
    .map((choice) => {
      owner = owners.get(choice.thread) ?? owner;
      return { choice, owner };
    })
    .sort((a, b) => a.owner - b.owner)
    .map(({ choice }) => choice);
  const isSequential = requests.length === model.scenario.steps.length;
  return isSequential || (yield* violates(model, { ...model.scenario, steps: requests }, inSequence, property));
}

function* cures(model: Model, choices: readonly Choice[], property: string): Work<Diagnosis['cures']> {
  const { scenario, env } = model;
  const byQuirk = QUIRK_ROWS.map(({ name, fix }) => ({ setting: name, value: fix }))
    .filter(({ setting, value }) => env.quirks[setting] !== value)
    .map((cure) => ({ cure, changed: { ...scenario, quirks: { ...scenario.quirks, [cure.setting]: cure.value } } }));
  const byOption = OPTION_ROWS.flatMap(({ section, name, safe }) => {
    const given = scenario.config[section] ?? {};
    if (!safe || !(name in given)) return [];
    const config = { ...scenario.config, [section]: { ...given, [name]: safe.value } };
    return { cure: { setting: `${section}.${name}`, value: safe.value }, changed: { ...scenario, config } };
  });
  const found: Diagnosis['cures'][number][] = [];
  for (const { cure, changed } of [...byQuirk, ...byOption]) {
    if (!(yield* violates(model, changed, choices, property))) found.push(cure);
  }
  return found;
}

/** Finds out what a violation depends on, by replaying the run with one thing changed at a time. */
export function* diagnose(model: Model, entries: readonly Entry[], finding: Finding): Work<Diagnosis | undefined> {
  if (entries.length > MAX_DIAGNOSED_STEPS) return undefined;
  const choices = choicesOf(entries);
  const races = yield* decisiveRaces(model.kernel, entries, finding, ({ step }) => step.facts.length > 0);
  return {
    needsRace: !(yield* happensInSequence(model, choices, finding.property)),
    // The one nearest the violation is the one to tell. Earlier ones only set the scene.
    races: races
      .slice(0, 1)
      .map(({ first, second, staleRead }) => ({ first: first + 1, second: second + 1, staleRead })),
    cures: yield* cures(model, choices, finding.property),
  };
}
