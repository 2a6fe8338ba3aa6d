// Steers Nova through a run of the model, and compares the two along the way.

import { guestsOn } from '../../actors/compute/accounting.ts';
import { REFUSED } from '../../actors/database/updates.ts';
import type { CloudView } from '../../actors/deployment.ts';
import { rowOf } from '../../actors/roles.ts';
import { Random } from '../base/random.ts';
import type { Model } from '../cloud/compile.ts';
import { hostOutcome, serverOutcome } from '../cloud/read-outcome.ts';
import { choiceText } from '../report/choices.ts';
import { narrate } from '../report/narrate.ts';
import type { Finding } from '../search/play.ts';
import type { Entry, Recording } from '../search/record.ts';
import type { Outcome } from '../trace/outcome.ts';
import { describeCells } from './cell-text.ts';
import type { Nova } from './nova.ts';
import type { NovaRun } from './run.ts';
import { Steering } from './steer.ts';

/** Where Nova did otherwise than the model. Steps count from 1. */
export interface Difference {
  readonly step: number;
  readonly model: string;
  readonly nova: string;
}

export interface Followed {
  /** Judged on Nova's own state, and dated by the model's steps. */
  readonly findings: readonly Finding[];
  readonly outcome: Outcome;
  readonly difference: Difference | null;
  /** By step, the function of Nova's that took it. */
  readonly functions: ReadonlyMap<number, string>;
  readonly run: NovaRun;
}

export interface FollowOptions {
  /** How many steps to follow. Nova goes on from there in a seeded order, as it does where a step does not apply. */
  readonly steps?: number;
  readonly seed?: number;
}

const amountsIn = (resources: object): string =>
  Object.entries(resources)
    .map(([resource, amount]) => `${amount} ${resource}`)
    .join(', ');

/** A sentence for each server and host. */
function describe(view: CloudView): Map<string, string> {
  const servers = [...view.env.servers.keys()].flatMap((name) => {
    const {
      status = 'not requested',
      host = null,
      fault = null,
      flavor,
      migrations = [],
    } = serverOutcome(view, name) ?? {};
    const moves = migrations.map(
      ({ type, status, source, dest }) => `${type} from ${source} to ${dest ?? 'no host'} (${status})`,
    );
    const task = view.env.hasMoves && status !== 'DELETED' && rowOf(view, name).task;
    return [
      [`server ${name}`, `${name} is ${status}${host ? ` on ${host}` : ''}${fault ? ` with ${fault}` : ''}`],
      [`flavor ${name}`, `${name} has the flavor ${flavor}`],
      [`task ${name}`, `${name} has ${task ? `the task ${task}` : 'no task'}`],
      [`migrations ${name}`, `the migrations of ${name} are: ${moves.join(', ') || 'none'}`],
      [
        `refusals ${name}`,
        `the requests refused for ${name} are: ${
          view
            .get(REFUSED, name)
            .filter((verb) => verb !== 'boot')
            .join(', ') || 'none'
        }`,
      ],
    ] as const;
  });
  const hosts = [...view.env.hosts.keys()].flatMap((name) => {
    const { failed_builds, allocated, tracked = {} } = hostOutcome(view, name);
    const guests = guestsOn(view, name).map(({ server, isStopped }) => (isStopped ? `${server} (stopped)` : server));
    return [
      [`builds ${name}`, `${name} has failed_builds=${failed_builds}`],
      [`books ${name}`, `${name} has ${amountsIn(allocated)} allocated`],
      [`tracker ${name}`, `the tracker of ${name} counts ${amountsIn(tracked)}`],
      [`guests ${name}`, `${name} runs ${guests.join(', ') || 'no guest'}`],
    ] as const;
  });
  return new Map([...servers, ...hosts, ...describeCells(view)]);
}

export function stepText({ env }: Model, { choice, step }: Pick<Entry, 'choice' | 'step'>): string {
  const sentences = narrate(choice, step, env).map(({ text }) => text);
  return sentences.join('; ') || choiceText(choice);
}

async function steer(run: NovaRun, entries: readonly Entry[], seed: number): Promise<Followed> {
  const { model, judge } = run;
  const steering = new Steering(run, entries, new Random(seed, 0));
  const world = model.kernel.begin();
  // Within a step Nova may be a little ahead or behind, so a difference counts if it lasts until the cloud rests.
  const open = new Map<string, Difference>();
  const lasting: Difference[] = [];
  for (const [index, { move, step }] of entries.entries()) {
    await steering.take(index);
    world.commit(move.pending, step);
    const onNova = describe(judge.mirror);
    for (const [subject, text] of describe(model.kernel.view(world))) {
      const nova = onNova.get(subject) as string;
      if (text === nova) open.delete(subject);
      else if (!open.has(subject)) open.set(subject, { step: index + 1, model: text, nova });
    }
    if (move.pending.kind === 'rest') lasting.push(...open.values());
  }
  await steering.finish();
  const departures = steering.departures.map(({ step, nova }) => ({
    step,
    model: stepText(model, entries[step - 1] as Entry),
    nova: `Nova has ${nova}`,
  }));
  const [first] = [...departures, ...lasting].sort((a, b) => a.step - b.step);
  const raised = run.raised.length > 0 ? ` (in this run, ${[...new Set(run.raised)].join('; ')})` : '';
  const difference = first ? { ...first, nova: first.nova + raised } : null;
  return { findings: judge.findings, outcome: run.outcome(), difference, functions: steering.functions, run };
}

/** The properties that are judged are the model's. */
export function follow(
  nova: Nova,
  model: Model,
  { entries }: Recording,
  options: FollowOptions = {},
): Promise<Followed> {
  return nova.run(model, (run) => steer(run, entries.slice(0, options.steps), options.seed ?? 1));
}
