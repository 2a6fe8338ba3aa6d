import type { HostView, RequestView } from '../../nova/views.ts';
import type { Filter, FilterContext, HostTest } from './filter.ts';

/** Names what removes a host: a filter, `ignore_hosts` or `force_hosts`. Returns nothing for a host that passes. */
export type Screen = (host: HostView) => string | undefined;

interface Check {
  readonly name: string;
  readonly passes: HostTest;
}

function namedIn(names: readonly string[]): HostTest {
  const lowered = new Set(names.map((name) => name.toLowerCase()));
  return (host) => lowered.has(host.name.toLowerCase());
}

/** Prepares the filters for one request. `round` counts the servers of a multi-create from 0. */
export function screenFor(
  filters: readonly (Filter & { readonly name: string })[],
  context: FilterContext,
  request: RequestView,
  round: number,
): Screen {
  const checks: Check[] = [];
  if (request.ignore_hosts.length > 0) {
    const isIgnored = namedIn(request.ignore_hosts);
    checks.push({ name: 'ignore_hosts', passes: (host) => !isIgnored(host) });
  }
  if (request.force_hosts.length > 0) {
    // Forcing skips every filter, so even a dead host can be chosen.
    checks.push({ name: 'force_hosts', passes: namedIn(request.force_hosts) });
  } else {
    for (const { name, oncePerRequest, prepare } of filters) {
      const passes = oncePerRequest && context.has.filtersRunOnce && round > 0 ? undefined : prepare(request, context);
      if (passes) checks.push({ name, passes });
    }
  }
  return (host) => {
    for (const check of checks) if (!check.passes(host)) return check.name;
    return undefined;
  };
}
