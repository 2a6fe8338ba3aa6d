import { compile, type Model } from '../cloud/compile.ts';
import { invariantsAnd } from '../cloud/properties.ts';
import type { RunWorker } from '../parallel/threads.ts';
import type { PluginSet } from '../plugins/plugin-set.ts';
import { type Sample, SOFT_POLICY, sampleOf } from './sample.ts';
import type { Variant } from './variants.ts';

/** What another thread needs to make the same runs. */
export interface SimulationTask {
  readonly variants: readonly Variant[];
  readonly seed: number;
}

function modelOf({ scenario, traffic }: Variant, plugins: PluginSet): Model {
  const properties = [...invariantsAnd(scenario, [SOFT_POLICY, ...scenario.expect]), ...plugins.used.properties];
  return compile(scenario, { plugins, properties, hostsCanCrash: traffic.crashes.length > 0, buildsEndAtOnce: true });
}

/** Makes each run once for every variant, so that all are compared on the same seeds. */
export class Simulator implements RunWorker<Sample[][]> {
  /** By variant. */
  readonly models: readonly Model[];
  readonly #task: SimulationTask;
  readonly #plugins: readonly PluginSet[];
  readonly #samples: Sample[][];

  constructor(task: SimulationTask, plugins: readonly PluginSet[]) {
    this.#task = task;
    this.#plugins = plugins;
    this.models = task.variants.map((variant) => modelOf(variant, plugins[variant.pluginSet] as PluginSet));
    this.#samples = task.variants.map(() => []);
  }

  /** A run that is given up counts for no variant. */
  *slices(run: number): Generator<unknown, void, void> {
    const samples: Sample[] = [];
    for (const [index, { traffic }] of this.#task.variants.entries()) {
      samples.push(yield* sampleOf(this.models[index] as Model, traffic, this.#task.seed, run));
      yield;
    }
    for (const [index, sample] of samples.entries()) this.#samples[index]?.push(sample);
  }

  /** By variant. */
  result(): Sample[][] {
    for (const plugins of this.#plugins) plugins.verify();
    return this.#samples;
  }
}
