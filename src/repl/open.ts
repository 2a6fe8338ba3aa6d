import { readTextFile } from '../base/files.ts';
import { modelForTrace } from '../check/replay.ts';
import { compile } from '../cloud/compile.ts';
import { type OpenOptions, openScenario, openTrace } from '../cloud/open.ts';
import { locateScenario } from '../scenario/catalogue.ts';
import type { Scenario, ScenarioInput } from '../scenario/types.ts';
import { MAX_TRACE_BYTES } from '../trace/file.ts';
import type { Trace } from '../trace/trace.ts';
import { Position } from './position.ts';

export type ExplorerSource = string | ScenarioInput | Scenario | Trace;

/** A line of steps, and where on it one stands. The steps after `now` are kept for `goto`. */
export interface Branch {
  readonly now: Position;
  readonly tip: Position;
}

const SMALL_CLOUD: ScenarioInput = {
  name: 'playground',
  hosts: [
    { name: 'h1', vcpus: 8, memory_mb: 16384, disk_gb: 200 },
    { name: 'h2', vcpus: 6, memory_mb: 12288, disk_gb: 160 },
  ],
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }, large: { vcpus: 4, memory_mb: 8192, root_gb: 80 } },
  groups: { web: { policy: 'anti-affinity' }, db: { policy: 'affinity' } },
};

function isTrace(source: ExplorerSource): boolean {
  if (typeof source !== 'string') return typeof source === 'object' && source !== null && 'choices' in source;
  const text = readTextFile(locateScenario(source), MAX_TRACE_BYTES);
  return /^\s*\{/.test(text) && /"format"\s*:\s*\d/.test(text) && /"choices"\s*:/.test(text);
}

/** A scenario opens at its start, and a trace at its violation, or else at its end. */
export function open(
  source: ExplorerSource = SMALL_CLOUD,
  options: OpenOptions = {},
): Branch & { readonly warnings: string[] } {
  if (!isTrace(source)) {
    const { scenario, plugins, warnings } = openScenario(source as Exclude<ExplorerSource, Trace>, options);
    const now = Position.first(compile(scenario, { plugins }));
    return { now, tip: now, warnings };
  }
  const { trace, warnings, ...loaded } = openTrace(source as string | Trace, options);
  const tip = Position.replaying(modelForTrace(loaded, trace), trace.choices);
  const wanted = trace.opensAtEnd ? undefined : trace.violations[0]?.property;
  const violation = tip.findings.find(({ property }) => property === wanted);
  if (wanted && !violation && trace.nova !== undefined) {
    warnings.push(`only Nova ${trace.nova} violated ${wanted} on this schedule, and these are the model's steps.`);
    return { now: tip.history()[(trace.nova_difference?.step ?? 0) - 1] ?? tip, tip, warnings };
  }
  if (wanted && !violation) warnings.push(`the trace's violation of ${wanted} no longer happens on its schedule.`);
  return { now: (violation && tip.history()[violation.step - 1]) ?? tip, tip, warnings };
}
