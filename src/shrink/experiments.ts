import { compile, type Model } from '../cloud/compile.ts';
import type { Choice } from '../kernel/choice.ts';
import { OPTION_ROWS } from '../nova/options.ts';
import { isMoveQuirk, isResourceQuirk, QUIRK_ROWS } from '../nova/quirks.ts';
import type { Topology } from '../nova/topology.ts';
import { notableIn } from '../report/narrate.ts';
import { hasClient } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import { alignedChoices } from '../search/align.ts';
import { Follower } from '../search/follow.ts';
import { findNearby } from '../search/nearby.ts';
import type { Finding } from '../search/play.ts';
import { choicesOf, type Entry, type Recording, recording } from '../search/record.ts';
import { witness } from '../search/shrink.ts';
import type { Work } from '../search/work.ts';
import type { Diagnosis, TurningPoint } from '../trace/trace.ts';
import { withoutDrains } from './drains.ts';
import { type Effort, type Sought, seek } from './seek.ts';
import { turningPoint } from './turning-point.ts';
import { choicesInTurn, listedOrder, type Order, otherOrders } from './turns.ts';

export type Cure = Diagnosis['cures'][number];

/** What the overlap of a run's requests does for its violation, from least to most. */
export const OVERLAP = {
  /** The same choices, in turn, tell the same story. */
  idle: 0,
  /** They violate the property in turn too, but something notable happens only when they overlap. */
  changesStory: 1,
  needed: 2,
} as const;

/** On a longer run, all but the first experiment would be slower than the search. */
const MOST_STEPS_EXAMINED = 3_000;
const IN_LISTED_ORDER: Effort = { exhaustiveBudget: 100_000, sampleBudget: 60_000, mostRuns: 300 };
const WITH_CURE: Effort = { exhaustiveBudget: 10_000, sampleBudget: 20_000, mostRuns: 100 };
const IN_ANOTHER_ORDER: Effort = { exhaustiveBudget: 10_000, sampleBudget: 5_000, mostRuns: 20 };

/** What is known of a model's scenario, whatever the run. */
const searchedAsListed = new WeakMap<Model, Sought>();

export function withCure(scenario: Scenario, { setting, value }: Cure): Scenario {
  const row = OPTION_ROWS.find(({ section, name }) => `${section}.${name}` === setting);
  if (!row) return { ...scenario, quirks: { ...scenario.quirks, [setting]: value } };
  const { config } = scenario;
  return { ...scenario, config: { ...config, [row.section]: { ...config[row.section], [row.name]: value } } };
}

function canAct({ hasMoves, flavors, servers }: Topology, quirk: string): boolean {
  if (isMoveQuirk(quirk) && !hasMoves) return false;
  return (
    !isResourceQuirk(quirk) ||
    [...flavors.values()].some(({ extra_specs, swap }) => swap > 0 || Object.keys(extra_specs).length > 0) ||
    [...servers.values()].some(({ image_properties }) => Object.keys(image_properties).length > 0)
  );
}

/** Finds out what a violation depends on, by running it again with one thing changed. No experiment is made twice. */
export class Experiments {
  readonly model: Model;
  readonly run: Recording;
  readonly finding: Finding;
  /** The scenario whose requests are put in turn. Those of a drain are its moves. */
  readonly #plain: Scenario;
  readonly #underCure = new Map<string, Finding | undefined>();
  #followedAsListed: { readonly run: Recording | undefined } | undefined;
  #overlap: number | undefined;

  constructor(model: Model, run: Recording, property: string) {
    this.model = model;
    this.run = run;
    this.#plain = model.scenario.steps.some(hasClient) ? withoutDrains(model.scenario, run.entries) : model.scenario;
    this.finding = run.findings.find((each) => each.property === property) as Finding;
  }

  get isShort(): boolean {
    return this.run.entries.length <= MOST_STEPS_EXAMINED;
  }

  /** The fixes and safe values that the scenario does not have yet. */
  possibleCures(): Cure[] {
    const { scenario, env } = this.model;
    const byQuirk = QUIRK_ROWS.filter(({ name, fix }) => env.quirks[name] !== fix && canAct(env, name));
    const byOption = OPTION_ROWS.flatMap(({ section, name, safe }) =>
      safe && name in (scenario.config[section] ?? {}) ? { setting: `${section}.${name}`, value: safe.value } : [],
    );
    return [...byQuirk.map(({ name, fix }) => ({ setting: name, value: fix })), ...byOption];
  }

  /** The violation that is left when the run is followed with a cure. */
  *under(cure: Cure): Work<Finding | undefined> {
    if (!canAct(this.model.env, cure.setting)) return this.finding;
    if (!this.#underCure.has(cure.setting)) {
      this.#underCure.set(cure.setting, yield* this.#underAll([cure]));
    }
    return this.#underCure.get(cure.setting);
  }

  *cures(): Work<Cure[]> {
    const found: Cure[] = [];
    for (const cure of this.possibleCures()) if (!(yield* this.under(cure))) found.push(cure);
    return found;
  }

  /** Fixes that cure the run only together, with none to spare. It is empty if not even all of them do. */
  *jointCure(): Work<Cure[]> {
    let needed = this.possibleCures();
    if (yield* this.#underAll(needed)) return [];
    for (const cure of this.possibleCures()) {
      const others = needed.filter(({ setting }) => setting !== cure.setting);
      if (!(yield* this.#underAll(others))) needed = others;
    }
    return needed;
  }

  /** What would cure the run: the first fix that does so alone, or else those that do together. */
  *firstCure(): Work<Cure[]> {
    if (!this.isShort) return [];
    for (const cure of this.possibleCures()) if (!(yield* this.under(cure))) return [cure];
    return this.model.env.hasMoves ? yield* this.jointCure() : [];
  }

  *turningPoints(cures: readonly Cure[]): Work<TurningPoint[]> {
    const { run, model, finding } = this;
    const underWay = new Set(run.world.pending.map(({ thread }) => thread));
    const points: TurningPoint[] = [];
    for (const cure of cures) {
      const { kernel, env } = this.#modelFor(withCure(model.scenario, cure));
      const { entries } = yield* recording(kernel, new Follower(kernel, alignedChoices(kernel, run)));
      const change = turningPoint({ entries: run.entries, env: model.env }, { entries, env }, finding.step, underWay);
      if (change) points.push({ setting: cure.setting, ...change });
    }
    return points;
  }

  /** Whether a cure only shifts the steps of the run, so that the same violation is found close to it. */
  *onlyShifts(cure: Cure): Work<boolean> {
    const { property, message } = this.finding;
    const model = this.#modelFor(withCure(this.model.scenario, cure));
    const choices = yield* findNearby(model, alignedChoices(model.kernel, this.run), [property]);
    const run = choices && (yield* witness(model.kernel, new Follower(model.kernel, choices), property));
    return run?.findings.some((each) => each.message === message) ?? false;
  }

  /** Another run of the scenario that violates the property despite these cures, if a short search finds one. */
  *despite(cures: readonly Cure[]): Work<Experiments | undefined> {
    const { property } = this.finding;
    const { scenario, options } = this.model;
    const model = compile(cures.reduce(withCure, scenario), { ...options, properties: [property], stepping: 'auto' });
    const { choices } = yield* seek(model, WITH_CURE);
    const run = choices && (yield* witness(model.kernel, new Follower(model.kernel, choices), property));
    return run && new Experiments(model, run, property);
  }

  /** Whether the run's own choices still violate the property under another config. */
  *happensWith(config: Scenario['config']): Work<boolean> {
    return (yield* this.#followAligned({ ...this.model.scenario, config })) !== undefined;
  }

  /** Whether the run's own choices violate the property with the requests in turn, as listed. */
  *happensAsListed(): Work<boolean> {
    this.#followedAsListed ??= { run: yield* this.#followInTurn(listedOrder(this.#plain)) };
    return this.#followedAsListed.run !== undefined;
  }

  /** Searches the scenario with its requests in turn, as listed. Workers, picks and faults are still free. */
  *searchAsListed(): Work<Sought> {
    if (yield* this.happensAsListed()) {
      return { choices: choicesOf(this.#followedAsListed?.run?.entries ?? []), complete: false, runs: 0 };
    }
    const { model } = this;
    const sought =
      searchedAsListed.get(model) ?? (yield* seek(this.#inTurn(listedOrder(this.#plain)), IN_LISTED_ORDER));
    searchedAsListed.set(model, sought);
    return sought;
  }

  /** Whether a search finds the violation with the requests in turn, in an order that is not the listed one. */
  *happensInAnotherOrder(): Work<boolean> {
    if ((yield* this.overlap()) !== OVERLAP.needed) return true;
    for (const order of this.#otherOrders()) {
      if ((yield* seek(this.#inTurn(order), IN_ANOTHER_ORDER)).choices) return true;
    }
    return false;
  }

  /** One of `OVERLAP`. */
  *overlap(): Work<number> {
    if (this.#overlap !== undefined) return this.#overlap;
    let least: number = (yield* this.happensAsListed()) ? OVERLAP.idle : OVERLAP.needed;
    for (const order of this.#otherOrders()) {
      const inTurn = least === OVERLAP.idle ? undefined : yield* this.#followInTurn(order);
      if (!inTurn) continue;
      const told = this.#notableIn(inTurn.entries);
      const own = this.#notableIn(this.run.entries.slice(0, this.finding.step));
      least = own.every((type) => told.includes(type)) ? OVERLAP.idle : OVERLAP.changesStory;
    }
    this.#overlap = least;
    return least;
  }

  /** Whether the violation is that of the other run but for its numbers, and nothing notable is new on the way there. */
  retells(other: Experiments): boolean {
    const wording = ({ finding }: Experiments): string => finding.message.replace(/\d+/g, '');
    const story = (each: Experiments): string[] => each.#notableIn(each.run.entries.slice(0, each.finding.step));
    const known = new Set(story(other));
    return wording(this) === wording(other) && story(this).every((type) => known.has(type));
  }

  #otherOrders(): Order[] {
    return this.isShort ? otherOrders(this.#plain, this.run.entries) : [];
  }

  #notableIn(entries: readonly Entry[]): string[] {
    return entries.flatMap(({ choice, step }) => notableIn(choice, step, this.model.env));
  }

  #inTurn(steps: Order): Model {
    const { scenario, options } = this.model;
    return compile({ ...scenario, steps }, { ...options, properties: [this.finding.property], stepping: 'auto' });
  }

  #followInTurn(steps: Order): Work<Recording | undefined> {
    const scenario = this.#plain;
    return this.#follow({ ...scenario, steps }, choicesInTurn(scenario, this.run.entries, steps));
  }

  #underAll(cures: readonly Cure[]): Work<Finding | undefined> {
    return this.#followAligned(cures.reduce(withCure, this.model.scenario));
  }

  *#followAligned(scenario: Scenario): Work<Finding | undefined> {
    const { property, message } = this.finding;
    const { kernel } = this.#modelFor(scenario);
    const followed = yield* witness(kernel, new Follower(kernel, choicesOf(this.run.entries)), property);
    if (followed || !this.model.env.hasMoves) return followed?.findings[0];
    // A fix that adds a call to a move can put the run out of step, which hides the violation without curing it.
    const aligned = yield* witness(kernel, new Follower(kernel, alignedChoices(kernel, this.run)), property);
    return aligned?.findings.find((finding) => finding.message === message);
  }

  #follow(scenario: Scenario, choices: readonly Choice[]): Work<Recording | undefined> {
    const { kernel } = this.#modelFor(scenario);
    return witness(kernel, new Follower(kernel, choices), this.finding.property);
  }

  #modelFor(scenario: Scenario): Model {
    return compile(scenario, { ...this.model.options, properties: [this.finding.property], stepping: 'direct' });
  }
}
