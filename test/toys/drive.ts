import { choiceOf } from '../../src/kernel/choice.ts';
import { Kernel } from '../../src/kernel/kernel.ts';
import type { Move } from '../../src/kernel/pending.ts';
import type { Step } from '../../src/kernel/step.ts';
import type { System } from '../../src/kernel/system.ts';
import type { World } from '../../src/kernel/world.ts';
import { STRATEGIES, type StrategyName } from '../../src/search/portfolio.ts';
import { type Recording, record } from '../../src/search/record.ts';
import { Sampler } from '../../src/search/sampler.ts';

export const fingerprint = (world: World): string => `${world.fingerprintHigh}:${world.fingerprintLow}`;

export interface Run {
  readonly worlds: readonly World[];
  readonly steps: readonly Step[];
  readonly end: World;
}

/** Every complete run, by brute force. */
export function allRuns(kernel: Kernel, from: World = kernel.begin()): Run[] {
  const moves = kernel.moves(from);
  if (moves.length === 0) return [{ worlds: [from], steps: [], end: from }];
  return moves.flatMap((move) => {
    const { world, step } = kernel.step(from, move);
    return allRuns(kernel, world).map((run) => ({
      worlds: [from, ...run.worlds],
      steps: [step, ...run.steps],
      end: run.end,
    }));
  });
}

export function sampled(kernel: Kernel, strategy: StrategyName, seed: number, run: number): Recording {
  const target = { kernel, phaseSteps: [20, 20], latencies: { rpc: { minMs: 1, meanMs: 5 } } };
  return record(kernel, new Sampler(target, STRATEGIES[strategy], seed, run));
}

/** Such as `a put`, or `a put [lost]` with an option. */
function nameOf(move: Move): string {
  const { thread, what, option } = choiceOf(move, []);
  return `${thread} ${what}${option ? ` [${option}]` : ''}`.trim();
}

/** Steps a system by hand, from just after its first phase is issued. */
export class Walk {
  readonly kernel: Kernel;
  readonly said: string[] = [];
  world: World;

  constructor(system: System) {
    this.kernel = new Kernel(system);
    this.world = this.kernel.begin();
    this.take('rest 0');
  }

  get offered(): string[] {
    return this.kernel.moves(this.world).map(nameOf);
  }

  step(name: string): Step {
    const move = this.kernel.moves(this.world).find((each) => nameOf(each) === name);
    if (!move) throw new Error(`"${name}" is not among: ${this.offered.join(', ')}`);
    const { world, step } = this.kernel.step(this.world, move);
    this.world = world;
    this.said.push(...step.facts.flatMap((fact) => ('text' in fact ? [String(fact.text)] : [])));
    return step;
  }

  take(...names: string[]): this {
    for (const name of names) this.step(name);
    return this;
  }
}
