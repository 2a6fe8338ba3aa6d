import { API, CONDUCTOR, computeProcess, DATABASE, type Deployment, PLACEMENT } from '../../actors/deployment.ts';
import { type Move, processOf } from '../kernel/pending.ts';
import { operationsOf } from '../scenario/resolve.ts';
import type { Moment } from './moment.ts';

function services({ workers }: Deployment): string[] {
  return [API, CONDUCTOR, 'scheduler', ...workers, PLACEMENT, DATABASE];
}

/** What `hold` and `show` can name: a server, a host or a service. */
export function actorNames({ model: { env } }: Moment): string[] {
  return [...env.servers.keys(), ...env.hosts.keys(), ...services(env)];
}

/** `hold` can also name a request, such as `delete a`. */
export function holdableNames(moment: Moment): string[] {
  const requests = moment.model.scenario.steps.flatMap(operationsOf);
  const threads = requests.map((request) =>
    'boot' in request ? request.boot : Object.entries(request).flat().join(' '),
  );
  return [...new Set([...actorNames(moment), ...threads])];
}

export function isProcessOf(actor: string, process: string): boolean {
  return (
    process === actor ||
    process === computeProcess(actor) ||
    (actor === 'scheduler' && process.startsWith('scheduler-'))
  );
}

/** A held server or request makes no progress anywhere. A held host or service takes no step. */
export function isHeld({ pending, option }: Move, holds: ReadonlySet<string>): boolean {
  const process = option.message ? processOf(option.message) : '';
  return [...holds].some((actor) => pending.thread === actor || isProcessOf(actor, process));
}

/** The oldest move that is no fault and not held. */
export function nextMove(moment: Moment, holds: ReadonlySet<string>): Move | undefined {
  const { model, world } = moment;
  for (const pending of model.kernel.due(world)) {
    for (const option of pending.options.slice(0, pending.ordinary)) {
      if (!isHeld({ pending, option }, holds)) return { pending, option };
    }
  }
  return undefined;
}
