import { CLIENT } from '../../actors/client/errands.ts';
import { compile, type ModelOptions } from '../cloud/compile.ts';
import { traceOf } from '../cloud/tracing.ts';
import type { Choice } from '../kernel/choice.ts';
import type { Step } from '../kernel/step.ts';
import { isBoot, requestsOf, serverNames, withRequests } from '../scenario/requests.ts';
import type { Batch, RequestEntry, Scenario } from '../scenario/types.ts';
import { Follower } from '../search/follow.ts';
import { type Finding, noteFindings } from '../search/play.ts';
import { record } from '../search/record.ts';
import type { Trace } from '../trace/trace.ts';

/** A replay has all of a step's requests from its start, and cannot tell like ones apart. Two clients are not alike. */
function asReplayed(choice: Choice): Choice {
  const { occurrence, ...plain } = choice;
  return choice.kind === 'request' && choice.thread !== CLIENT.name ? plain : choice;
}

/** Every request and choice of a live cloud, from which the kernel can make the same run. */
export class WholeRecord {
  readonly #choices: Choice[] = [];
  readonly #syncs: { phase: number; host: string }[] = [];
  readonly #findings: Finding[] = [];
  /** By the step of the scenario that was running when they came. */
  readonly #requests = new Map<number, (RequestEntry | Batch)[]>();

  asked(phase: number, requests: readonly (RequestEntry | Batch)[], syncing: readonly string[]): void {
    for (const host of syncing) this.#syncs.push({ phase, host });
    const earlier = this.#requests.get(phase) ?? [];
    for (const request of requests) earlier.push(request);
    this.#requests.set(phase, earlier);
  }

  saw(step: Step, choice: Choice): void {
    this.#choices.push(asReplayed(choice));
    noteFindings(this.#findings, step, this.#choices.length);
  }

  /** The choices and violations are the live ones. The kernel only adds the words for each step. */
  trace(cloud: Scenario, options: ModelOptions): Trace {
    const choices = [...this.#choices];
    const scenario = [...this.#requests].reduce((grown, [phase, added]) => withRequests(grown, phase, added), cloud);
    const model = compile(scenario, {
      ...options,
      stepping: 'direct',
      // Its driver fails, and a delete may come at any time.
      driverErrors: choices.filter(({ fault }) => fault === 'driver_errors').length,
      interruptible: scenario.steps.flatMap(requestsOf).filter(isBoot).flatMap(serverNames),
      buildsEndAtOnce: true,
      deletesOverlap: true,
      syncs: [...this.#syncs],
    });
    const follower = new Follower(model.kernel, choices, { finish: false });
    return { ...traceOf(model, record(model.kernel, follower)), choices, violations: [...this.#findings] };
  }
}
