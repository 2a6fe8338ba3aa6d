import { computeProcess, type Deployment } from '../../actors/deployment.ts';
import { CACHE } from '../../actors/roles.ts';
import { syncRequest } from '../cloud/requests.ts';
import type { Key } from '../kernel/keys.ts';
import type { Step } from '../kernel/step.ts';
import type { LiveRuntime } from '../live/runtime.ts';

/**
 * A scheduler's list of a host's servers keeps a group member that was sent there and built elsewhere, until the host's
 * periodic sync. A live cloud has no periodic tasks, so its groups would run out of hosts as members come and go.
 */
export class StaleLists {
  readonly #lists = new Set<Key>();

  saw({ writes }: Step): void {
    for (const key of writes) if (key.family === CACHE) this.#lists.add(key);
  }

  /** The hosts that can sync now, and for which some scheduler lists such a server. */
  hostsListing({ kernel, world }: LiveRuntime<Deployment>, isStale: (server: string) => boolean): string[] {
    const view = kernel.view(world);
    if (view.env.settings.DEFAULT.scheduler_instance_sync_interval < 0) return [];
    const stale = [...this.#lists].filter(({ scope, name }) =>
      view.actor(CACHE.at(scope, name)).context.instances.some(isStale),
    );
    return [...new Set(stale.map(({ name }) => name))].filter(
      (host) =>
        !kernel.system.isDown?.(computeProcess(host), view) &&
        !world.pending.some(({ thread }) => thread === syncRequest(host).thread),
    );
  }
}
