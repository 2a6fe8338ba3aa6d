import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import { digestOf } from '../parallel/shards.ts';
import { explain } from '../report/explain.ts';
import { writeTrace } from '../trace/file.ts';
import type { Trace, TraceViolation } from '../trace/trace.ts';

export interface CheckViolation {
  readonly property: string;
  readonly message: string;
  /** Whether the scenario's `expect` lists it. */
  readonly expected: boolean;
  readonly runs_to_find: number;
  /** Up to the violation, after shrinking. */
  readonly steps: number;
  /** The path of the saved trace, or `null` if none was saved. */
  readonly trace: string | null;
  readonly explanation: string;
}

export interface Saving {
  /** The folder to save traces in. */
  readonly out?: string;
  /** Takes the error of a trace that could not be saved, so that what the search found is still reported. */
  readonly onUnsaved?: (error: InputError) => void;
}

/** The digest keeps a new trace from overwriting a different one. */
export function saveTrace(trace: Trace, { out, onUnsaved }: Saving): string | undefined {
  if (out === undefined) return undefined;
  const parts = [trace.scenario.name, trace.violations[0]?.property ?? 'run'];
  const stem = parts.map((part) => part.replace(/[^\w-]+/g, '_').slice(0, 60)).join('.');
  const path = join(out, `${stem}.${digestOf(trace).slice(0, 6)}.json`);
  try {
    writeTrace(path, trace);
    return path;
  } catch (error) {
    if (!onUnsaved || !(error instanceof InputError)) throw error;
    onUnsaved(error);
    return undefined;
  }
}

export function reportViolation(trace: Trace, runs: number, saving: Saving): CheckViolation {
  const { property, message, step } = trace.violations[0] as TraceViolation;
  const path = saveTrace(trace, saving);
  const expected = trace.scenario.expect.includes(property);
  return {
    property,
    message,
    expected,
    runs_to_find: runs,
    steps: step,
    trace: path ?? null,
    explanation: explain(trace, { path }),
  };
}

export function unmetGoal(property: string, runs: number, expect: readonly string[]): CheckViolation {
  const message = `it should hold sometimes, but did so in none of ${counted(runs, 'run')}`;
  const explanation = printable(`${property} is violated: ${message}.`);
  return {
    property,
    message,
    expected: expect.includes(property),
    runs_to_find: runs,
    steps: 0,
    trace: null,
    explanation,
  };
}

/** The properties that are expected to fail and were checked, but not found. */
export function missingFrom(
  violations: readonly CheckViolation[],
  properties: readonly string[],
  expect: readonly string[],
): string[] {
  return expect.filter((name) => properties.includes(name) && !violations.some(({ property }) => property === name));
}
