// The names that a proof may exchange. It checks that it may, so a wrong guess here costs only time.

import { groupBy } from '../base/lists.ts';
import { requestsOf, serversMadeBy, serversNamedBy, sizeOf } from '../scenario/requests.ts';
import type { Alike } from '../search/exhaustive/renamings.ts';
import type { Model } from './compile.ts';

/** The workers, and servers of which the same is asked. Hosts differ, as ties follow their declared order. */
export function alikeIn({ scenario, env, kernel }: Model): Alike {
  if (kernel.system.incremental) return [];
  const phases = scenario.steps.map((step) => requestsOf(step).filter((request) => sizeOf(request) === 1));
  const askedOf = (name: string): string[][] =>
    phases.map((requests) =>
      requests
        .filter((request) => [...serversMadeBy(request), ...serversNamedBy(request)].includes(name))
        .map((request) => JSON.stringify(request, (_, value: unknown) => (value === name ? null : value)))
        .sort(),
    );
  const busy = [...env.servers.values()].filter(({ name }) => askedOf(name).flat().length > 0);
  const kinds = groupBy(busy, ({ name, ...spec }) => JSON.stringify([spec, askedOf(name)]));
  return [env.workers, ...[...kinds.values()].map((servers) => servers.map(({ name }) => name))];
}
