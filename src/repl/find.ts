import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { didYouMean, unknownName } from '../base/suggest.ts';
import { counted } from '../base/words.ts';
import { unexercisedAmong } from '../check/exercise.ts';
import { Follower } from '../search/follow.ts';
import { stepText } from './format.ts';
import { type Goal, goalFor, wantsAnyViolation } from './goals.ts';
import { Hunt } from './hunt.ts';
import { lackLines } from './lacks.ts';
import { statusIn } from './phrase.ts';
import type { Position } from './position.ts';
import { runsFrom } from './searches.ts';

/** Most things are found in these, at less cost than that of covering every order. */
const FIRST_RUNS = 200;
const STEPS_TO_COVER_ALL = 400_000;

interface Found {
  readonly position?: Position;
  readonly notes: readonly string[];
}

function isSoAlready({ start }: Goal, text: string | undefined): string | undefined {
  const earlier = start.findings.find(({ property }) => property === text);
  if (earlier) return `${text} was violated at step ${earlier.step} already: ${earlier.message}.`;
  const wanted = statusIn(text ?? '', start.model.env);
  const isSo = wanted && start.outcome().servers[wanted.server]?.status === wanted.status;
  return isSo ? `${wanted.server} is ${wanted.status} already.` : undefined;
}

/** A misspelt property must not pass for one that holds. */
function refuseMisspeltProperty({ start, words }: Goal, text = ''): void {
  const known = [...PROPERTY_NAMES, ...start.model.properties];
  if (words && /^\S+[-_]\S+$/.test(text) && didYouMean(text, known))
    throw new InputError(unknownName('property', text, known));
}

/** Words that a changed scenario is told in are not misspelt. */
function wordLines({ start, words }: Goal, areKnown: boolean): string[] {
  if (!words) return [];
  const earlier = start.history().findLast((step) => words.phrase.isIn(stepText(step)));
  if (earlier) return [`Step ${earlier.step} was told so, and "goto ${earlier.step}" goes back to it.`];
  const strange =
    areKnown || start.world.finished ? undefined : words.phrase.words.find((word) => !words.met.has(word));
  if (!strange) return [];
  // Any short word is close to some other.
  const hint = strange.length > 4 ? didYouMean(strange, words.met) : '';
  return [`No step that the search saw has the word ${quoted(strange)}.${hint}`];
}

function verdictLine({ start, absence }: Goal, { isComplete, runs }: Hunt): string {
  if (start.world.finished) return `${absence} can follow, since the scenario has ended. Go "back", or make a request.`;
  return isComplete
    ? `${absence} can follow. The search was complete: it covered every order from here.`
    : `${absence} in ${counted(runs, 'run')} from here. The search was not complete, and a sample is no proof.`;
}

/** The moment of a step that can still follow, or else why there is none. */
export function find(now: Position, text: string | undefined): Found {
  const goal = goalFor(now, text);
  const { start } = goal;
  const already = isSoAlready(goal, text);
  if (already) return { notes: [already] };
  const runs = runsFrom(start);
  const hunt = new Hunt(goal).sample(Math.min(runs, FIRST_RUNS)).exhaust(STEPS_TO_COVER_ALL).sample(runs);
  const { met, near } = hunt.ways;
  const way = met ?? near;
  if (way) {
    const position = start.following(new Follower(start.model.kernel, way, { finish: false }));
    return {
      position,
      notes: met ? [] : [`Step ${position.step} has your words in order. None was found with them side by side.`],
    };
  }
  refuseMisspeltProperty(goal, text);
  const idle = wantsAnyViolation(text) ? [] : unexercisedAmong(goal.properties ?? [], [...hunt.needs.unmet]);
  const lacks = lackLines(goal, text);
  return {
    notes: [
      verdictLine(goal, hunt),
      ...idle.map(({ property, reason }) => `${property} had nothing to act on: ${reason}.`),
      ...lacks.lines,
      ...wordLines(goal, lacks.isCured),
    ],
  };
}
