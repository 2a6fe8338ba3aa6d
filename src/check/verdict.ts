import { AIMS, describeUnexercised, type Unexercised, unexercisedAmong } from './exercise.ts';
import type { Exhaustion } from './exhaust.ts';
import { type CheckViolation, missingFrom, unmetGoal } from './violations.ts';

/** What a search looked for and did not see. For shards, it is what none of them saw. */
export interface Unseen {
  readonly expect: readonly string[];
  readonly unmet_goals: readonly string[];
  readonly unmet_needs: readonly string[];
  /** What became of the boots, or of the moves, if there are some and none reached a host. */
  readonly unplaced: string | null;
}

export interface Judgement {
  /** `proved` only when an exhaustive search covered every interleaving, and some property had something to act on. */
  readonly verdict: 'violated' | 'proved' | 'no-violation-found';
  /** Why the search says nothing either way, or `null`. Without it, `no-violation-found` is a pass. */
  readonly no_verdict: string | null;
  readonly violations: readonly CheckViolation[];
  /** Those that `expect` lists and a whole search did not find. */
  readonly missing: readonly string[];
  /** Those that were checked but had nothing to act on. A pass or a proof says nothing of them. */
  readonly unexercised: readonly Unexercised[];
}

interface Evidence extends Unseen {
  readonly properties: readonly string[];
  readonly found: readonly CheckViolation[];
  readonly runs: number;
  readonly isShard?: boolean;
  /** The kind of run that had to be made, if the time ran out before all of them were. */
  readonly skipped?: string;
  readonly interrupted?: boolean;
  readonly hasBrokenDown?: boolean;
  readonly exhaustive?: Exhaustion;
}

export const OUT_OF_TIME = 'the time ran out';
export const STOPS = { time: 'ran out of time', memory: 'ran out of memory', interrupt: 'was interrupted' };

function whyStopped({ interrupted, hasBrokenDown, exhaustive, runs, isShard, skipped }: Evidence): string | undefined {
  if (exhaustive?.stopped_by) return `the exhaustive search ${STOPS[exhaustive.stopped_by]} before it was complete`;
  if (interrupted) return 'the search was interrupted';
  if (hasBrokenDown) return 'Nova broke down before the search had ended';
  if (skipped) return `${OUT_OF_TIME} before every ${skipped} had been run`;
  return runs === 0 && !isShard ? `${OUT_OF_TIME} before any run had ended` : undefined;
}

export function missedText(unmet: readonly string[]): string | undefined {
  const [boots, moves] = [
    [AIMS.boot, AIMS.bootAmongMoves],
    [AIMS.move, AIMS.answer],
  ].map((aims) => aims.some(({ lack }) => unmet.includes(lack)));
  const kinds = [...(boots ? ['boot'] : []), ...(moves ? ['move'] : [])];
  return kinds.length > 0 ? `no ${kinds.join(' or ')} reached a host` : undefined;
}

function whyEmpty(
  { unplaced, properties, unmet_needs }: Evidence,
  unexercised: readonly Unexercised[],
): string | undefined {
  // Each shard may have missed another aim, and then the search has missed none.
  const missed = unplaced === null ? undefined : missedText(unmet_needs);
  if (missed) return `${missed} in any run. ${unplaced}`;
  if (unexercised.length < properties.length) return undefined;
  return `no checked property had anything to act on: ${describeUnexercised(unexercised)}`;
}

export function judge(evidence: Evidence): Judgement {
  const { properties, found, runs, expect, isShard, exhaustive } = evidence;
  const stopped = whyStopped(evidence);
  // Only a whole search can say that something was not found.
  const isWhole = !isShard && stopped === undefined;
  const violations = [...found, ...(isWhole ? evidence.unmet_goals.map((goal) => unmetGoal(goal, runs, expect)) : [])];
  const held = properties.filter((name) => !violations.some(({ property }) => property === name));
  const unexercised = unexercisedAmong(held, evidence.unmet_needs);
  const empty = isWhole && violations.length === 0 ? whyEmpty(evidence, unexercised) : undefined;
  const no_verdict = violations.every(({ expected }) => expected) ? (stopped ?? empty ?? null) : null;
  return {
    verdict:
      violations.length > 0
        ? 'violated'
        : exhaustive?.complete && no_verdict === null
          ? 'proved'
          : 'no-violation-found',
    no_verdict,
    violations,
    missing: isWhole && no_verdict === null ? missingFrom(violations, properties, expect) : [],
    unexercised,
  };
}
