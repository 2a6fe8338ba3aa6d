import { factsOf } from '../../actors/facts.ts';
import { listed } from '../base/words.ts';
import { bootAim, hasBoots, missedAims, NeedWatch } from '../check/exercise.ts';
import { countCoverage, noCoverage } from '../check/tally.ts';
import type { Unseen } from '../check/verdict.ts';
import type { Model } from '../cloud/compile.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { NovaDifference } from '../trace/trace.ts';
import type { Tried } from './trials.ts';

/** What a series of runs on Nova showed. Runs count from 1. */
export class NovaTally {
  runs = 0;
  hasBuilt = false;
  /** For each violated property, the first run that violated it. */
  readonly firstRuns = new Map<string, Tried & { readonly run: number }>();
  readonly differences: (NovaDifference & { readonly run: number })[] = [];
  /** The distinct ones, by their text. */
  readonly outcomes = new Map<string, Outcome>();
  readonly coverage = noCoverage();
  readonly #model: Model;
  readonly #needs: NeedWatch;
  readonly #goalsMet = new Set<string>();
  #firstOutcome: Outcome | undefined;

  constructor(model: Model) {
    this.#model = model;
    this.#needs = new NeedWatch(model);
  }

  note(tried: Tried): void {
    const { model, recording, findings, outcome, difference, goalsMet, unmetNeeds } = tried;
    const run = ++this.runs;
    for (const { property } of findings)
      if (!this.firstRuns.has(property)) this.firstRuns.set(property, { ...tried, run });
    if (difference) this.differences.push({ run, ...difference });
    this.outcomes.set(JSON.stringify(outcome), outcome);
    this.#firstOutcome ??= outcome;
    for (const goal of goalsMet) this.#goalsMet.add(goal);
    this.hasBuilt ||= hasBoots(model.env) && !unmetNeeds.has(bootAim(this.#model.env).lack);
    for (const need of this.#needs.unmet) if (!unmetNeeds.has(need)) this.#needs.unmet.delete(need);
    // No state shows a refused claim or a late check. They did happen on Nova for as long as it did as the model.
    const world = model.kernel.begin();
    for (const { move, step } of recording.entries.slice(0, difference ? difference.step - 1 : undefined)) {
      world.commit(move.pending, step);
      countCoverage(this.coverage, step);
      for (const fact of factsOf(step)) this.#needs.sawFact(fact, model.kernel.view(world));
    }
  }

  unseen(): Unseen {
    const { kernel, scenario, env } = this.#model;
    const goals = kernel.system.monitors.filter(({ isGoal }) => isGoal).map(({ name }) => name);
    // Whether a build began is for Nova's own state to say.
    const unmet = new Set([...this.#needs.unmet, ...(this.hasBuilt || !hasBoots(env) ? [] : [bootAim(env).lack])]);
    return {
      expect: scenario.expect,
      unmet_goals: goals.filter((goal) => !this.#goalsMet.has(goal)),
      unmet_needs: [...unmet],
      unplaced: missedAims(this.#model, unmet).length > 0 ? this.#whyUnplaced() : null,
    };
  }

  #whyUnplaced(): string {
    const { servers = {}, refused = [] } = this.#firstOutcome ?? {};
    const fates = Object.entries(servers).flatMap(([name, { status, fault, migrations = [] }]) => {
      if (this.#model.env.servers.get(name)?.initial_host === undefined) return `${name}: ${fault ?? status}`;
      return migrations.map((migration) => `${name}: ${migration.type} ${migration.status}`);
    });
    const endings = [...fates, ...refused.map((request) => `${request}: refused`)];
    return `Nova's first ended with ${listed(endings, 4) || 'no server moved'}`;
  }
}
