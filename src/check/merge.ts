import { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { reportsIn, type ShardFile } from '../parallel/shards.ts';
import { Sketch } from '../search/sketch.ts';
import { outcomeSchema } from '../trace/schema.ts';
import type { CheckReport, CheckShard } from './check.ts';
import type { Exhaustion } from './exhaust.ts';
import { listOutcomes, type OutcomesReport } from './outcomes.ts';
import { addCoverage, noCoverage, Tally } from './tally.ts';
import { judge } from './verdict.ts';

const names = z.array(z.string());
const count = z.int().min(0);

const SKETCH_BYTES = new Sketch().registers.length;
const sketch = z
  .base64()
  .refine((text) => Buffer.byteLength(text, 'base64') === SKETCH_BYTES, `expected ${SKETCH_BYTES} bytes`);

const exhaustive = z
  .object({
    stopped_by: z.enum(['time', 'memory']).nullable(),
    bounds: z.string(),
    collision_chance: z.number(),
    split: z.string().optional(),
  })
  .refine(({ stopped_by, split }) => stopped_by !== null || split !== undefined, {
    path: ['split'],
    error: 'it is missing',
  });

const checkShape = z.object({
  states: count,
  scenario: z.string(),
  verdict: z.string(),
  assumptions: names.optional(),
  runs: count,
  runs_counted: count,
  seed: count,
  seconds: z.number(),
  reached: z.record(z.enum(Object.keys(noCoverage())), count),
  properties: names,
  violations: z.array(
    z.object({ property: z.string(), expected: z.boolean(), runs_to_find: count, explanation: z.string() }),
  ),
  corpus: z.array(z.object({ trace: z.string(), status: z.string() })),
  shard: z.object({
    expect: names,
    unmet_goals: names,
    // The shards of release 0.1.0 lack these two.
    unmet_needs: names.optional(),
    unplaced: z.string().nullish(),
    state_sketch: sketch,
    outcome_digests: names,
  }),
});

const wholeCheck = checkShape.refine(({ verdict, violations }) => (verdict === 'violated') === violations.length > 0, {
  path: ['violations'],
  error: 'they do not fit the verdict',
});

const outcomesShape = z
  .object({
    assumptions: names.optional(),
    runs: count,
    unlisted_runs: count,
    outcomes: z.array(z.object({ outcome: outcomeSchema, count })),
  })
  .refine((report) => sum(report.outcomes.map((each) => each.count)) + report.unlisted_runs === report.runs, {
    path: ['outcomes'],
    error: 'the counts do not add up to the runs',
  });

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);

/** A proof is whole only if every shard split it in the same way, and finished its part. */
function mergeExhaustions(files: readonly ShardFile[]): Exhaustion | undefined {
  if (files[0]?.tag.search.exhaustive === undefined) return undefined;
  const parts = reportsIn<{ exhaustive: Exhaustion }>(files, z.object({ exhaustive })).map(
    (report) => report.exhaustive,
  );
  const first = parts.findIndex(({ split }) => split !== undefined);
  const odd = parts.findIndex(({ split }) => split !== undefined && split !== parts[first]?.split);
  if (odd >= 0) {
    throw new InputError(
      printable(
        `${files[odd]?.path}: it split the proof otherwise than ${files[first]?.path}. Run all shards with one build.`,
      ),
    );
  }
  const stopped_by = parts.find((part) => part.stopped_by !== null)?.stopped_by ?? null;
  const collision_chance = sum(parts.map((part) => part.collision_chance));
  return { complete: stopped_by === null, stopped_by, bounds: (parts[0] as Exhaustion).bounds, collision_chance };
}

/**
 * The report that one unsharded search would have given, but `seconds` is the slowest shard's. The shards of a proof
 * overlap, and a state counts once for each that met it.
 */
export function mergeChecks(files: readonly ShardFile[]): CheckReport {
  const reports = reportsIn<CheckReport & { shard: CheckShard }>(files, wholeCheck);
  const { shard: tag, ...first } = reports[0] as (typeof reports)[number];
  const exhaustion = mergeExhaustions(files);
  const states = new Sketch();
  const reached = noCoverage();
  for (const report of reports) {
    states.merge(Buffer.from(report.shard.state_sketch, 'base64'));
    addCoverage(reached, report.reached);
  }
  const runs = sum(reports.map((report) => report.runs));
  const earliestFirst = reports.flatMap((report) => report.violations).sort((a, b) => a.runs_to_find - b.runs_to_find);
  const inAll = (key: 'unmet_goals' | 'unmet_needs'): string[] =>
    (tag[key] ?? []).filter((name) => reports.every(({ shard }) => shard[key]?.includes(name)));
  const judgement = judge({
    properties: first.properties,
    found: first.properties.flatMap((name) => earliestFirst.find(({ property }) => property === name) ?? []),
    runs,
    exhaustive: exhaustion,
    expect: tag.expect,
    unmet_goals: inAll('unmet_goals'),
    unmet_needs: inAll('unmet_needs'),
    unplaced: reports.every(({ shard }) => shard.unplaced) ? tag.unplaced : null,
  });
  return {
    ...first,
    ...judgement,
    assumptions: first.assumptions ?? [],
    runs,
    states: exhaustion ? sum(reports.map((report) => report.states)) : states.estimate(),
    runs_counted: sum(reports.map((report) => report.runs_counted)),
    distinct_outcomes: new Set(reports.flatMap(({ shard }) => shard.outcome_digests)).size,
    reached,
    seconds: Math.max(...reports.map(({ seconds }) => seconds)),
    ...(exhaustion && { exhaustive: exhaustion }),
  };
}

export function mergeOutcomes(files: readonly ShardFile[]): OutcomesReport {
  const tally = new Tally();
  const reports = reportsIn<OutcomesReport>(files, outcomesShape);
  for (const report of reports) {
    tally.runs += report.runs;
    tally.unlistedRuns += report.unlisted_runs;
    for (const { outcome, count: times } of report.outcomes) tally.noteOutcome(JSON.stringify(outcome), times);
  }
  const exhaustion = mergeExhaustions(files);
  return {
    complete: exhaustion?.complete === true && tally.unlistedRuns === 0,
    ...listOutcomes(tally),
    assumptions: reports[0]?.assumptions ?? [],
    interrupted: false,
    ...(exhaustion && { exhaustive: exhaustion }),
  };
}
