import type { CloudView } from '../../actors/deployment.ts';
import { type CloudFact, factsOf } from '../../actors/facts.ts';
import { rowOf } from '../../actors/roles.ts';
import { isMoveTask } from '../../actors/vm-states.ts';
import { PROPERTIES, PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { A_SERVER, type Need } from '../../properties/invariants/needs.ts';
import { refusalHarmless } from '../../properties/invariants/refusals.ts';
import type { Model } from '../cloud/compile.ts';
import type { Cells } from '../kernel/footprint.ts';
import type { Step } from '../kernel/step.ts';
import { isMove, requestsOf, verbOf } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';

/** A property that was checked, but had nothing to act on. */
export interface Unexercised {
  readonly property: string;
  readonly reason: string;
}

/** What a plugin's property looks for is not known. */
function needsOf(property: string): readonly Need[] {
  return PROPERTIES.find(({ name }) => name === property)?.needs ?? [A_SERVER];
}

/** What some run must show, or the search has said nothing of the scenario's boots, or of its moves. */
export const AIMS: Readonly<Record<'boot' | 'bootAmongMoves' | 'move' | 'answer', Need>> = {
  boot: { lack: 'no boot reached a host', facts: { buildStarted: true } },
  // A lack identifies its need, and properties have one with the words above that a move meets too.
  bootAmongMoves: { lack: 'none of the boots reached a host', facts: { buildStarted: true } },
  move: {
    lack: 'none of the moves reached a host',
    facts: {
      hostTried: true,
      guestStarted: true,
      guestFailed: true,
      castHeld: ({ server }, view) => isMoveTask(rowOf(view, server).task),
      moveAccepted: ({ verb }) => verb === 'shelve',
    },
  },
  answer: {
    lack: 'no move was asked for',
    facts: { moveAccepted: true, requestRefused: ({ verb }) => verb !== 'delete' },
  },
};

const movesServers = ({ steps }: Scenario): boolean =>
  steps
    .flatMap(requestsOf)
    .some((request) => isMove(request) && verbOf(request) !== 'down' && verbOf(request) !== 'up');

/** A plugin's property sees what was refused, so a refusal may be just what it looks for. */
const canJudgeRefusal = (property: string): boolean =>
  property === refusalHarmless.name || !PROPERTY_NAMES.includes(property);

export const hasBoots = ({ servers }: Model['env']): boolean =>
  [...servers.values()].some(({ initial_host }) => initial_host === undefined);

export const bootAim = ({ hasMoves }: Model['env']): Need => (hasMoves ? AIMS.bootAmongMoves : AIMS.boot);

function aimsOf({ env, scenario, properties }: Model): Need[] {
  return [
    ...(hasBoots(env) ? [bootAim(env)] : []),
    ...(movesServers(scenario) ? [properties.every(canJudgeRefusal) ? AIMS.answer : AIMS.move] : []),
  ];
}

export function missedAims(model: Model, unmet: ReadonlySet<string>): Need[] {
  return aimsOf(model).filter(({ lack }) => unmet.has(lack));
}

type Test = true | ((fact: CloudFact, view: CloudView) => boolean);

/** Watches a search from outside, and strikes off the needs of its properties as they are met. */
export class NeedWatch {
  /** Each by its `lack`. */
  readonly unmet = new Set<string>();
  readonly #kernel: Model['kernel'];
  readonly #tests = new Map<string, Map<string, Test>>();

  constructor(model: Model) {
    const { env, scenario, properties, kernel } = model;
    this.#kernel = kernel;
    const worded = (need: Need): Need => ({ ...need, lack: (env.hasMoves && need.lackWithMoves) || need.lack });
    const ofProperties = properties.map((property) => needsOf(property).map(worded));
    for (const needs of [aimsOf(model), ...ofProperties]) {
      for (const { lack, atStart, facts } of needs) {
        if (atStart?.(env, scenario.groups)) continue;
        this.unmet.add(lack);
        // Nothing can meet this one any more, so the later ones are not worth a look at each step.
        if (!facts) break;
        for (const [type, test] of Object.entries(facts))
          this.#tests.set(type, (this.#tests.get(type) ?? new Map<string, Test>()).set(lack, test as Test));
      }
    }
  }

  saw(step: Step, world: Cells): void {
    for (const fact of factsOf(step)) if (this.#tests.has(fact.type)) this.sawFact(fact, this.#kernel.view(world));
  }

  /** Whether a fact of this step may yet meet a need. */
  awaits(step: Step): boolean {
    return factsOf(step).some(({ type }) => this.#tests.has(type));
  }

  sawFact(fact: CloudFact, view: CloudView): void {
    const tests = this.#tests.get(fact.type);
    if (!tests) return;
    for (const [lack, test] of tests) {
      if (this.unmet.has(lack) && test !== true && !test(fact, view)) continue;
      this.unmet.delete(lack);
      tests.delete(lack);
    }
    if (tests.size === 0) this.#tests.delete(fact.type);
  }
}

/** Those of the properties that had nothing to act on, each with the first thing that it lacked. */
export function unexercisedAmong(properties: readonly string[], unmet: readonly string[]): Unexercised[] {
  return properties.flatMap((property) => {
    const lacks = needsOf(property).flatMap(({ lack, lackWithMoves = lack }) => [lackWithMoves, lack]);
    const reason = lacks.find((lack) => unmet.includes(lack));
    return reason ? { property, reason } : [];
  });
}

export function describeUnexercised(unexercised: readonly Unexercised[]): string {
  const byReason = new Map<string, string[]>();
  for (const { property, reason } of unexercised) byReason.set(reason, [...(byReason.get(reason) ?? []), property]);
  return [...byReason].map(([reason, properties]) => `${properties.join(', ')} (${reason})`).join('; ');
}
