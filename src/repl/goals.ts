// What `find` can look for.

import type { CloudStore, Deployment } from '../../actors/deployment.ts';
import { INSTANCE, TICKET } from '../../actors/roles.ts';
import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { quoted } from '../base/printable.ts';
import { countCoverage, noCoverage } from '../check/tally.ts';
import { serverOutcome, subjectOf } from '../cloud/read-outcome.ts';
import type { Choice } from '../kernel/choice.ts';
import type { Key } from '../kernel/keys.ts';
import type { Step } from '../kernel/step.ts';
import type { Monitor } from '../kernel/system.ts';
import { narrate } from '../report/narrate.ts';
import { stepText } from './format.ts';
import { CLAIM_CONFLICT, Phrase, statusIn, wordsOf } from './phrase.ts';
import type { Position } from './position.ts';

/** A step that is only `near` is taken if none is `met`. */
export type Fit = 'met' | 'near' | undefined;

export interface Goal {
  /** Where the search starts, which may check one more property than where it was asked for. */
  readonly start: Position;
  /** What to say if it is not found, as the start of a sentence. */
  readonly absence: string;
  /** Those that must run in each step. */
  readonly monitors: readonly Monitor<Deployment>[];
  /** The properties whose violation would meet it. */
  readonly properties?: readonly string[];
  /** For words: which, and all that the steps were told in. */
  readonly words?: { readonly phrase: Phrase; readonly met: ReadonlySet<string> };
  /** It may depend on nothing but the step, or a search that skips orders could miss it. */
  fit(step: Step, choice: () => Choice): Fit;
}

const isProperty = ({ model }: Position, text: string): boolean =>
  PROPERTY_NAMES.includes(text) ||
  model.properties.includes(text) ||
  !!model.options.plugins?.used.properties.includes(text);

export const wantsAnyViolation = (text: string | undefined): text is 'violation' | undefined =>
  text === undefined || text === 'violation';

function violationGoal(start: Position, properties: readonly string[], absence: string): Goal {
  return {
    start,
    absence,
    properties,
    monitors: start.model.kernel.system.monitors,
    fit: ({ violations }) =>
      violations.some(({ property, isGoal }) => !isGoal && properties.includes(property)) ? 'met' : undefined,
  };
}

function statusGoal(start: Position, server: string, status: string): Goal {
  const changed = (store: CloudStore, key: Key): string | undefined =>
    subjectOf(key) === server && serverOutcome(store, server)?.status === status ? status : undefined;
  return {
    start,
    absence: `No change of ${server} to ${status}`,
    monitors: [{ name: 'status', watches: [INSTANCE, TICKET], changed }],
    fit: ({ violations }) => (violations.length > 0 ? 'met' : undefined),
  };
}

function conflictGoal(start: Position): Goal {
  const fit = (step: Step): Fit => {
    const coverage = noCoverage();
    countCoverage(coverage, step);
    return coverage.conflicts > 0 ? 'met' : undefined;
  };
  return { start, absence: `No ${CLAIM_CONFLICT}`, monitors: [], fit };
}

function wordsGoal(start: Position, text: string): Goal {
  const { env } = start.model;
  const phrase = new Phrase(text, env);
  const met = new Set<string>();
  // The kernel's table gives the same step many times.
  const judged = new WeakMap<Step, Fit>();
  const judge = (step: Step, choice: Choice): Fit => {
    const says = narrate(choice, step, env);
    const told = stepText({ says, choice });
    for (const word of wordsOf(told)) met.add(word);
    if (phrase.isIn(told)) return 'met';
    const sentences = says.length > 0 ? says.map((sentence) => sentence.text) : [told];
    return sentences.some((sentence) => phrase.isSpreadOver(sentence)) ? 'near' : undefined;
  };
  const fit = (step: Step, choice: () => Choice): Fit => {
    if (!judged.has(step)) judged.set(step, judge(step, choice()));
    return judged.get(step);
  };
  return { start, absence: `No step told as ${quoted(text)}`, monitors: [], words: { phrase, met }, fit };
}

/** Without words, the goal is a violation of any property that has not broken yet. */
export function goalFor(now: Position, text: string | undefined): Goal {
  const { scenario, properties, env } = now.model;
  if (wantsAnyViolation(text)) {
    const unbroken = properties.filter((name) => !now.findings.some(({ property }) => property === name));
    return violationGoal(now, unbroken, now.findings.length > 0 ? 'No further violation' : 'No violation');
  }
  if (isProperty(now, text)) {
    const start = properties.includes(text) ? now : now.recompile(scenario, { properties: [...properties, text] });
    return violationGoal(start, [text], `No violation of ${text}`);
  }
  const wanted = statusIn(text, env);
  if (wanted) return statusGoal(now, wanted.server, wanted.status);
  return wordsOf(text).join(' ') === CLAIM_CONFLICT ? conflictGoal(now) : wordsGoal(now, text);
}
