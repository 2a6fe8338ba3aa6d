import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { compile, type Model } from '../src/cloud/compile.ts';
import { openScenario } from '../src/cloud/open.ts';
import type { ScenarioInput } from '../src/scenario/types.ts';

/** A line of the headline table. */
export interface Row {
  readonly measure: string;
  readonly ours: string;
  readonly against: string;
  readonly ratio: string;
  readonly target: string;
  readonly verdict: 'met' | 'missed' | 'skipped';
}

/** A table of a measure's own. Its first line is the heading. */
export type Table = readonly (readonly string[])[];

export interface Report {
  readonly rows?: readonly Row[];
  readonly table?: Table;
}

export interface Settings {
  /** The folder of another build of novarace. */
  readonly against?: string;
  /** The seconds that one run of real Nova takes, with two boots and with three. */
  readonly novaTwo: number;
  readonly novaThree: number;
}

export type Measure = (settings: Settings) => Promise<Report>;

export function modelOf(source: string | ScenarioInput): Model {
  return compile(openScenario(source).scenario);
}

/** Of the whole process, so the compiler's and the collector's threads count too. */
function cpuSeconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

export async function timed<Result>(
  work: () => Result | Promise<Result>,
): Promise<{ result: Result; cpu: number; wall: number }> {
  const [cpuBefore, wallBefore] = [cpuSeconds(), performance.now()];
  const result = await work();
  return { result, cpu: cpuSeconds() - cpuBefore, wall: (performance.now() - wallBefore) / 1000 };
}

export function liveMegabytes(): number {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

export function figure(value: number): string {
  return value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

export function judged(ratio: number, target: number): Pick<Row, 'ratio' | 'target' | 'verdict'> {
  return { ratio: `${figure(ratio)}x`, target: `${figure(target)}x`, verdict: ratio >= target ? 'met' : 'missed' };
}
