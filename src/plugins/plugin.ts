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

/** Your own placement logic and properties. Each function must be synchronous and depend on its arguments alone. */
export interface Plugin {
  /** Appended to the enabled filters, unless `enabled_filters` gives them a place. */
  readonly filters?: ByName<PluginFilter>;
  readonly weighers?: ByName<PluginWeigher>;
  readonly properties?: ByName<PluginProperty>;
}

/** Gives a plugin its types. A plugin file makes the result its default export. */
export function definePlugin(plugin: Plugin): Plugin {
  return plugin;
}

/** A plugin threw, looped, exited, returned something unusable or is not deterministic, so the search has no verdict. */
export class PluginError extends Error {
  override readonly name = 'PluginError';
}
