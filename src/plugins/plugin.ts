import type { Host } from '../nova/topology.ts';
import type { Flavor, HostView, Policy, RequestView } from '../nova/views.ts';
import type { Outcome } from '../trace/outcome.ts';

type ByName<Value> = Readonly<Record<string, Value>>;

/** What no run changes, by name. It is frozen. */
export interface PluginTopology {
  readonly hosts: ByName<Host>;
  readonly aggregates: ByName<{ readonly hosts: readonly string[]; readonly metadata: ByName<string> }>;
  readonly flavors: ByName<Flavor>;
  readonly groups: ByName<{ readonly policy: Policy; readonly max_server_per_host: number }>;
  /** Every server that the scenario has or boots, with the names of its flavor and group, and what it first asks for. */
  readonly servers: ByName<
    { readonly flavor: string; readonly group: string | null; readonly project_id: string } & Pick<
      RequestView,
      'numa' | 'pci_devices' | 'volume'
    >
  >;
}

/** Whether the host passes. `host` is the scheduler's view, which may be out of date. */
export type PluginFilter = (host: HostView, request: RequestView, topology: PluginTopology) => boolean;

export interface PluginWeigher {
  /** A finite number. The values of one decision are scaled to 0..1, smallest to largest. */
  weigh(host: HostView, request: RequestView, topology: PluginTopology): number;
  /** 1 by default. */
  readonly multiplier?: number;
}

export interface PluginProperty {
  /** `sometimes` must hold at some moment of at least one run, which catches a search that passes emptily. */
  readonly when: 'always' | 'at-rest' | 'sometimes';
  /** Returns a message if the property does not hold, and nothing if it does. */
  check(cloud: Outcome, topology: PluginTopology): string | undefined;
}

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/** What a hook may use besides its arguments. */
export interface PluginTools {
  /** A copy of what any hook has set, or `undefined`. All workers share the keys, and they outlive a restart. */
  get<Value extends Json = Json>(key: string): Value | undefined;
  /** `undefined` unsets the key. */
  set(key: string, value: Json | undefined): void;
  /** One of the options. A search tries each. */
  choose<const Option extends Json>(options: readonly Option[]): Option;
  readonly topology: PluginTopology;
}

/** Whether the server may stay on the host that has claimed it. */
export type PluginLateCheck = (
  host: HostView,
  request: RequestView,
  cloud: Outcome,
  topology: PluginTopology,
) => boolean;

/** Your own placement logic and properties. Each function must be synchronous and depend on its arguments alone. */
export interface Plugin {
  /** Appended to the enabled filters, unless `enabled_filters` gives them a place. */
  readonly filters?: ByName<PluginFilter>;
  readonly weighers?: ByName<PluginWeigher>;
  readonly properties?: ByName<PluginProperty>;
  /** In the scheduler, for the host about to be claimed, as one atomic step. `false` passes on to the next host. */
  readonly admit?: (host: HostView, request: RequestView, tools: PluginTools) => boolean;
  /** Once for each claim that was admitted, when it is refused or given up, or the server leaves the host. */
  readonly withdraw?: (host: HostView, request: RequestView, tools: PluginTools) => void;
  /** Takes the ranked names of the hosts that are left, and gives the alternates. */
  readonly alternates?: (hosts: string[], request: RequestView, tools: PluginTools) => readonly string[];
  /** On the compute, after its claim, as one atomic read. `false` reschedules. One named `group` replaces Nova's own. */
  readonly lateChecks?: ByName<PluginLateCheck>;
}

/** Gives a plugin its types. A plugin file makes the result its default export. */
export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}

/** A plugin threw, looped, exited, returned something unusable or is not deterministic, so the search has no verdict. */
export class PluginError extends Error {
  override readonly name = 'PluginError';
}
