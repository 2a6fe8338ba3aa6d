import type { FilterSchedulerSettings } from '../../nova/options.ts';
import type { Release } from '../../nova/releases.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import type { FitRules } from '../../resources/fit.ts';

export type HostTest = (host: HostView) => boolean;

export interface FilterContext {
  readonly has: Release['has'];
  readonly settings: FilterSchedulerSettings;
  /** The zone of a host that no aggregate puts in one. */
  readonly defaultZone: string;
  readonly fitRules: FitRules;
}

export interface Filter {
  /** Whether a multi-create runs it for the first server only. */
  readonly oncePerRequest: boolean;
  /** Does the work that depends on the request alone. Returns nothing if every host would pass. */
  prepare(request: RequestView, context: FilterContext): HostTest | undefined;
}

export function allOf(tests: readonly HostTest[]): HostTest | undefined {
  return tests.length <= 1 ? tests[0] : (host) => tests.every((test) => test(host));
}
