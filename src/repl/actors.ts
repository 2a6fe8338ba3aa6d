import { API, CONDUCTOR, computeProcess, DATABASE, type Deployment, PLACEMENT } from '../../actors/deployment.ts';
import { operationsOf } from '../scenario/resolve.ts';
import type { Moment } from './position.ts';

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
