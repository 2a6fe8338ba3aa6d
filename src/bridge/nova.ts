// A Nova that has started, on which scenarios run one at a time.

import type { Model } from '../cloud/compile.ts';
import type { UnpackOptions } from './debian.ts';
import { findInterpreter } from './interpreter.ts';
import { layoutOf } from './layout.ts';
import type { NovaState } from './protocol.ts';
import { Puppet } from './puppet.ts';
import { NovaRun } from './run.ts';
import { releaseFor } from './support.ts';

export class Nova {
  /** As the user gave it. */
  readonly name: string;
  readonly #puppet: Puppet;
  #deployed: { readonly layout: string; readonly state: NovaState } | undefined;

  private constructor(name: string, puppet: Puppet) {
    this.name = name;
    this.#puppet = puppet;
  }

  /** `nova` is a release or an interpreter. The signal also stops it later on. */
  static async start(nova: string, options: UnpackOptions = {}): Promise<Nova> {
    return new Nova(nova, await Puppet.start(await findInterpreter(nova, options), options.signal));
  }

  /** Nova's own, such as `26.2.2`. */
  get version(): string {
    return this.#puppet.version;
  }

  /** Gives the work a fresh copy of the model's cloud. */
  async run<Result>(model: Model, work: (run: NovaRun) => Promise<Result>): Promise<Result> {
    const state = await this.#deploy(model);
    await this.#puppet.ask({ do: 'fork' });
    try {
      return await work(new NovaRun(model, state, (command) => this.#puppet.ask(command)));
    } finally {
      await this.#puppet.ask({ do: 'exit' });
    }
  }

  stop(): void {
    this.#puppet.stop();
  }

  async #deploy({ scenario, env, options }: Model): Promise<NovaState> {
    const layout = layoutOf(scenario, env, releaseFor(this.version), options.plugins?.python);
    if (this.#deployed?.layout === JSON.stringify(layout)) return this.#deployed.state;
    if (this.#deployed) await this.#puppet.ask({ do: 'exit' });
    this.#deployed = undefined;
    await this.#puppet.ask({ do: 'fork' });
    try {
      const state = (await this.#puppet.ask({ do: 'deploy', layout })).state as NovaState;
      this.#deployed = { layout: JSON.stringify(layout), state };
      return state;
    } catch (error) {
      await this.#puppet.ask({ do: 'exit' });
      throw error;
    }
  }
}
