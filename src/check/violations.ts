import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import { digestOf } from '../parallel/shards.ts';
import { explain } from '../report/explain.ts';
import type { Shrunk } from '../shrink/minimise.ts';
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
  /** Whether the time limit or a signal ended the shrinking early. */
  readonly cut_short: boolean;
  /** The path of the saved trace, or `null` if none was saved. */
  readonly trace: string | null;
  readonly explanation: string;
}

export interface Saving {
  /** The folder to save traces in. */
  readonly out?: string;
  /** Takes the error of a trace that could not be saved, so that what the search found is still reported. */
  readonly onUnsaved?: (error: InputError) => void;
  /** Takes the trace of each violation of the model as it is reported, saved or not. */
  readonly onShrunk?: (trace: Trace) => void;
}

/** The digest keeps a new trace from overwriting a different one. */
export function tracePath(trace: Trace, folder: string): string {
  const parts = [trace.scenario.name, trace.violations[0]?.property ?? 'run'];
  const stem = parts.map((part) => part.replace(/[^\w-]+/g, '_').slice(0, 60)).join('.');
  return join(folder, `${stem}.${digestOf(trace).slice(0, 6)}.json`);
}

export function saveTrace(trace: Trace, path: string, { onUnsaved }: Saving): boolean {
  try {
    writeTrace(path, trace);
    return true;
  } catch (error) {
    if (!onUnsaved || !(error instanceof InputError)) throw error;
    onUnsaved(error);
    return false;
  }
}

const CUT_SHORT = 'It was shrunk only as far as time allowed, so a smaller case may exist.';

export function reportViolation(
  { trace, cutShort }: Shrunk,
  runs: number,
  path: string | undefined,
  nova?: string,
): CheckViolation {
  const { property, message, step } = trace.violations[0] as TraceViolation;
  const [heading, ...story] = explain(trace, { path, nova }).split('\n');
  return {
    property,
    message,
    expected: trace.scenario.expect.includes(property),
    runs_to_find: runs,
    steps: step,
    cut_short: cutShort,
    trace: path ?? null,
    explanation: [heading, ...(cutShort ? [CUT_SHORT] : []), ...story].join('\n'),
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
    cut_short: false,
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
