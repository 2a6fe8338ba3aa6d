import { startsWarm } from '../../actors/deployment.ts';
import { counted } from '../base/words.ts';
import type { Model } from '../cloud/compile.ts';
import { assumptionsFor } from '../scenario/ignored.ts';
import { resolveFaults } from '../scenario/resolve.ts';

/** What a proof of the model covers, in words. */
export function boundsOf({ scenario, env }: Model): string {
  const faults = Object.entries(resolveFaults(scenario)).filter(([, budget]) => budget > 0);
  const sizes = [
    scenario.release,
    counted(env.hosts.size, 'host'),
    counted(env.servers.size, 'server'),
    counted(env.workers.length, 'scheduler worker'),
    `${startsWarm(env, false) ? 'warm' : 'cold'} scheduler caches`,
    counted(env.settings.scheduler.max_attempts, 'attempt'),
    faults.map(([name, budget]) => `${name} up to ${budget}`).join(', ') || 'no injected faults',
  ].join(', ');
  return [sizes, ...assumptionsFor(scenario).map((sentence) => sentence.slice(0, -1))].join('. ');
}
