import { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { withIgnored } from '../check/ignored-in-shards.ts';
import type { Model } from '../cloud/compile.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import type { Violation } from '../kernel/system.ts';
import { assumptionsOf } from '../nova/assumptions.ts';
import { pluginSources, reportsIn, type ShardFile, type ShardTag, shardTag } from '../parallel/shards.ts';
import { shareOut, type Workload } from '../parallel/threads.ts';
import { ignoredAssumptions } from '../scenario/ignored.ts';
import { hasMoves, isBoot, isDrain, isMove, membersOf, requestsOf, serversNamedBy } from '../scenario/requests.ts';
import { resolveLatencies } from '../scenario/resolve.ts';
import type { RequestEntry } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import { play } from '../search/play.ts';
import { estimatedSteps } from '../search/strategy.ts';
import { measure, type SimulationCell } from './cells.ts';
import { type Comparison, compare } from './comparison.ts';
import { limitsOf } from './limits/limits.ts';
import { type GivenAxis, openEach, type Subject } from './plugin-axis.ts';
import type { Sample } from './sample.ts';
import { groupText } from './settings.ts';
import { type SimulationTask, Simulator } from './simulator.ts';
import { crossVariants, parseCrashes, type Variant } from './variants.ts';

export interface SimulationReport {
  readonly scenario: string;
  readonly seed: number;
  readonly cells: readonly SimulationCell[];
  /** `null` if nothing was varied. */
  readonly comparison: Comparison | null;
  /** The latencies and arrivals that every rate depends on, and what is taken for granted of each release. */
  readonly assumptions: string;
  /** Violations that the cloud has before any request. They are not counted against a run. */
  readonly already_violated: readonly Violation[];
  readonly interrupted: boolean;
  readonly shard?: ShardTag & { readonly samples: readonly (readonly Sample[])[] };
}

interface SimulationSettings extends Partial<Omit<Workload, 'timeMs'>> {
  readonly seed?: number;
  readonly vary?: readonly GivenAxis[];
  readonly rate?: number;
  /** Each is `host@time`. */
  readonly crashes?: readonly string[];
  readonly onWarnings?: (warnings: readonly string[]) => void;
}

const USUAL_RUNS = 500;
const USUAL_STEPS = 150_000;

function timingAssumed({ scenario }: LoadedScenario, { rate, crashes = [], vary = [] }: SimulationSettings): string {
  const isVaried = (name: string): boolean => vary.some(([varied]) => varied === name);
  const used = Object.entries(resolveLatencies(scenario)).filter(([name]) => name !== 'transfer' || hasMoves(scenario));
  const latencies = used.map(([name, { meanMs }]) => {
    if (isVaried(`latency.${name}`)) return `${name} as varied`;
    return `${name} ${meanMs >= 1000 ? `${meanMs / 1000} s` : `${meanMs} ms`}`;
  });
  const arrivals = isVaried('rate') ? 'at the varied rate' : rate === undefined ? 'at once' : `at ${rate} a second`;
  const isLimited = scenario.steps.flatMap(membersOf).some((each) => 'parallelism' in each && each.parallelism);
  const limits = isLimited ? ' as far as its parallelism allows, and with no pause between polls' : '';
  const deaths = crashes.length > 0 ? ` Hosts crash: ${crashes.join(', ')}.` : '';
  return `These rates depend on the latencies assumed (means: ${latencies.join(', ')}), with each step's requests arriving ${arrivals}${limits}.${deaths} Set "latency" from your own cloud.`;
}

/** A setting such as an allocation ratio can itself be what the cloud violates, so each is looked at. */
function violatedAtStart(models: readonly Model[], variants: readonly Variant[]): Violation[] {
  const varies = variants.map(({ vary }) => vary);
  const found = models.map(
    ({ kernel }) =>
      play(kernel, new Follower(kernel, [{ kind: 'rest', thread: '', what: 'rest 0' }], { finish: false })).findings,
  );
  const firsts = new Map(
    found
      .flat()
      .reverse()
      .map(({ property, message }) => [property, message]),
  );
  return [...firsts].map(([property, message]) => {
    const affected = varies.filter((_, index) => found[index]?.some((finding) => finding.property === property));
    return {
      property,
      message: affected.length < varies.length ? `with ${groupText(affected, varies)}, ${message}` : message,
    };
  });
}

function summarise(
  settings: readonly Pick<SimulationCell, 'vary' | 'unchecked' | 'limits'>[],
  parts: readonly (readonly (readonly Sample[])[])[],
): Pick<SimulationReport, 'cells' | 'comparison'> & { samples: Sample[][] } {
  const samples = settings.map((_, index) => parts.flatMap((part) => part[index] ?? []).sort((a, b) => a.run - b.run));
  const measured = settings.map(({ vary, limits }, index) => measure(vary, samples[index] ?? [], limits));
  const cells = measured.map(({ cell }, index) => {
    const unchecked = settings[index]?.unchecked ?? [];
    return unchecked.length > 0 ? { ...cell, unchecked } : cell;
  });
  return { cells, comparison: compare(measured), samples };
}

/** Timed runs of every combination of the varied settings, on the same seeds. */
export async function simulateScenario(subject: Subject, settings: SimulationSettings = {}): Promise<SimulationReport> {
  const { seed = 1, rate, shard, signal } = settings;
  const { opened, axes: vary, warnings: ofScenario } = openEach(subject, settings.vary ?? []);
  settings.onWarnings?.(ofScenario);
  const loaded = opened[0] as LoadedScenario;
  const plugins = opened.map((each) => each.plugins);
  const traffic = { rate, crashes: parseCrashes(settings.crashes ?? [], loaded.scenario) };
  const { variants, warnings } = crossVariants(opened, traffic, vary);
  const task: SimulationTask = { variants, seed };
  const simulator = new Simulator(task, plugins);
  const model = simulator.models[0] as Model;
  const asksNothing = (request: RequestEntry): boolean =>
    !isBoot(request) && !isDrain(request) && !(isMove(request) && serversNamedBy(request).length > 0);
  if (loaded.scenario.steps.flatMap(requestsOf).every(asksNothing)) {
    throw new InputError(
      printable(
        `${loaded.scenario.name}: its steps boot no server and move none, so there is nothing to simulate. Add one such as { boot: web, burst: 30, flavor: ... }. An imported file ends with one to uncomment.`,
      ),
    );
  }
  settings.onWarnings?.(warnings);
  const runs = settings.runs ?? Math.max(Math.min(USUAL_RUNS, Math.round(USUAL_STEPS / estimatedSteps(model))), 1);
  const parts = await shareOut(simulator, { script: 'src/simulate/worker.js', task }, plugins, {
    ...settings,
    runs,
  });
  const ofPlugins = [...new Set(plugins.flatMap(({ used }) => used.properties))];
  const { samples, ...summary } = summarise(
    variants.map((variant, index) => ({
      vary: variant.vary,
      limits: limitsOf(simulator.models[index] as Model),
      unchecked: ofPlugins.filter((name) => !simulator.models[index]?.properties.includes(name)),
    })),
    parts,
  );
  const scenarios = variants.map(({ scenario }) => scenario);
  const releases = new Set(scenarios.map(({ release }) => release));
  const ignored = new Set(scenarios.flatMap(ignoredAssumptions));
  const search = { seed, runs, vary, traffic };
  const ofAll = plugins.length > 1 && shard && { plugins: simulator.models.map(pluginSources) };
  return {
    scenario: loaded.scenario.name,
    seed,
    ...summary,
    assumptions: [timingAssumed(loaded, settings), ...[...releases].flatMap(assumptionsOf), ...ignored].join(' '),
    already_violated: violatedAtStart(simulator.models, variants),
    interrupted: signal?.aborted ?? false,
    ...(shard && {
      shard: withIgnored({ ...shardTag('simulate', shard, model, { ...search, ...ofAll }), samples }, ...scenarios),
    }),
  };
}

const count = z.int().min(0);
const sampleShape = z.object({
  ...Object.fromEntries(
    ['run', 'servers', 'active', 'error', 'conflicts', 'claims', 'reschedules', 'activations'].map((name) => [
      name,
      count,
    ]),
  ),
  failures: z.array(z.tuple([z.string(), count])),
  violated: z.array(z.string()),
  secondsToActive: z.array(z.number()),
  unevenness: z.number(),
  utilisation: z.array(z.tuple([z.string(), z.number()])).optional(),
  moves: z.object({ made: count, seconds: z.array(z.number()), secondsInAll: z.number() }).optional(),
});
const shardShape = z.object({
  scenario: z.string(),
  assumptions: z.string(),
  already_violated: z.array(z.object({ property: z.string(), message: z.string() })),
  cells: z.array(
    z.object({
      vary: z.looseObject({}),
      unchecked: z.array(z.string()).optional(),
      limits: z.object({ least_failures: count, reasons: z.array(z.string()) }).optional(),
    }),
  ),
  shard: z.object({ samples: z.array(z.array(sampleShape)) }),
});

/** The report that one unsharded simulation would have given. */
export function mergeSimulations(files: readonly ShardFile[]): SimulationReport {
  const reports = reportsIn<Required<SimulationReport>>(files, shardShape);
  const { shard: _tag, ...first } = reports[0] as Required<SimulationReport>;
  const { cells, comparison } = summarise(
    first.cells,
    reports.map(({ shard }) => shard.samples),
  );
  return { ...first, cells, comparison };
}
