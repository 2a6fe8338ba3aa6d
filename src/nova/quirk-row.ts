import type { ReleaseName, Versions } from './versions.ts';

export type QuirkValue = string | boolean;

/** How generated scenarios must catch one value of a quirk, while every other quirk is fixed. */
export interface Catch<Value> {
  readonly value: Value;
  readonly shownOn: ReleaseName;
  /** The property that must catch it. */
  readonly breaks: string;
  /** Replaces the fix of another quirk that would cure this one too. */
  readonly beside?: Readonly<Record<string, QuirkValue>>;
  /**
   * The fewer schedules show it, the deeper its search goes, and the smaller its scenarios. `quota` is a deep search of
   * boots and deletes that ask for more servers than their quota allows. `moves` searches scenarios with moves, and
   * `outages` those in which hosts also go down in the midst of requests. `lone mover` has one server go back and forth
   * between two hosts that fail. `tight cells` has moves, boots and audits on two hosts, and `neighbours` only the cold
   * moves of two servers there. `lone boot` has one server that is deleted as it is rescheduled.
   */
  readonly search?:
    | 'deep'
    | 'deepest'
    | 'quota'
    | 'moves'
    | 'deep moves'
    | 'outages'
    | 'lone mover'
    | 'tight cells'
    | 'neighbours'
    | 'lone boot';
  /** Its scenarios have cells, traits and the rest. */
  readonly resources?: true;
}

export interface QuirkRow<Value extends QuirkValue = QuirkValue> {
  readonly values: readonly Value[];
  readonly fix: NoInfer<Value>;
  /** The versions that have it, with which value. The first that fits counts, and any other version has the fix. */
  readonly presentIn: readonly (Versions & { readonly value: NoInfer<Value> })[];
  /** The versions in which it does something; all, if omitted. */
  readonly actsIn?: Versions;
  /** It is no defect, so `patched` keeps it. */
  readonly isPolicy?: true;
  /** What Nova does without the fix, as a clause for explanations. */
  readonly cause: string;
  /** What happens with the fix, as a sentence. */
  readonly withFix: string;
  /** Whether a running Nova was seen to do it, or it was only read from source, as the ends of its versions were. */
  readonly evidence: 'run' | 'source';
  readonly note?: string;
  /** One for each value but the fix. */
  readonly caught: readonly Catch<NoInfer<Value>>[];
}

/** Holds a row to its own values. */
export const quirk = <const Value extends QuirkValue>(row: QuirkRow<Value>): QuirkRow<Value> => row;

/** The late check got an exception of its own. Train to Xena were no longer released by then. */
export const POLICY_EXCEPTION = ['25.3.0', '26.2.1', '27.2.0'];
