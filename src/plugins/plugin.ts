import type { Host } from '../nova/topology.ts';
import type { Flavor, HostView, Policy, RequestView } from '../nova/views.ts';
import type { Outcome } from '../trace/outcome.ts';

type ByName<Value> = Readonly<Record<string, Value>>;

export type OptionValue = number | boolean | string | readonly string[];

/** Options by section and name. */
type PluginOptions = ByName<ByName<OptionValue>>;

/** A scenario may give an option any value of its default's type. */
type Configured<Defaults> = {
  readonly [Section in keyof Defaults]: {
    readonly [Name in keyof Defaults[Section]]: Widened<Defaults[Section][Name]>;
  };
};
type Widened<Value> = Value extends number
  ? number
  : Value extends boolean
    ? boolean
    : Value extends string
      ? string
      : readonly string[];

/** What no run changes, by name. It is frozen. */
export interface PluginTopology<Config = PluginOptions> {
  /** The options that the plugins declare, with the scenario's values. */
  readonly config: Config;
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
type PluginFilter<Config = PluginOptions> = (
  host: HostView,
  request: RequestView,
  topology: PluginTopology<Config>,
) => boolean;

export interface PluginWeigher<Config = PluginOptions> {
  /** A finite number. The values of one decision are scaled to 0..1, smallest to largest. */
  weigh(host: HostView, request: RequestView, topology: PluginTopology<Config>): number;
  /** The value that is scaled to 0, in place of the smallest. A smaller one counts as this. */
  readonly minval?: number;
  /** The value that is scaled to 1, in place of the largest. A larger one counts as this. */
  readonly maxval?: number;
  /** 1 by default. */
  readonly multiplier?: number;
  /**
   * The option of `filter_scheduler`, and the key of an aggregate, that replace `multiplier`. For a weigher named
   * `PreferFull` or `PreferFullWeigher` it is `prefer_full_weight_multiplier` by default.
   */
  readonly multiplierOption?: string;
}

export interface PluginProperty<Config = PluginOptions> {
  /** `sometimes` must hold at some moment of at least one run, which catches a search that passes emptily. */
  readonly when: 'always' | 'at-rest' | 'sometimes';
  /** Returns a message if the property does not hold, and nothing if it does. */
  check(cloud: Outcome, topology: PluginTopology<Config>): string | undefined;
}

export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/** What a hook may use besides its arguments. */
export interface PluginTools<Config = PluginOptions> {
  /** A copy of what any hook has set, or `undefined`. All workers share the keys, and they outlive a restart. */
  get<Value extends Json = Json>(key: string): Value | undefined;
  /** `undefined` unsets the key. */
  set(key: string, value: Json | undefined): void;
  /** One of the options. A search tries each. */
  choose<const Option extends Json>(options: readonly Option[]): Option;
  readonly topology: PluginTopology<Config>;
}

/** Whether the server may stay on the host that has claimed it. */
type PluginLateCheck<Config = PluginOptions> = (
  host: HostView,
  request: RequestView,
  cloud: Outcome,
  topology: PluginTopology<Config>,
) => boolean;

/** Your own placement logic and properties. Each function must be synchronous and depend on its arguments alone. */
export interface Plugin<Config = PluginOptions> {
  /** Its own options with their defaults, by section. A scenario's `config` sets them, and `topology.config` has them. */
  readonly config?: PluginOptions;
  /** Appended to the enabled filters, unless `enabled_filters` gives them a place. */
  readonly filters?: ByName<PluginFilter<Config>>;
  readonly weighers?: ByName<PluginWeigher<Config>>;
  readonly properties?: ByName<PluginProperty<Config>>;
  /** In the scheduler, for the host about to be claimed, as one atomic step. `false` passes on to the next host. */
  readonly admit?: (host: HostView, request: RequestView, tools: PluginTools<Config>) => boolean;
  /** Once for each claim that was admitted, when it is refused or given up, or the server leaves the host. */
  readonly withdraw?: (host: HostView, request: RequestView, tools: PluginTools<Config>) => void;
  /** Takes the ranked names of the hosts that are left, and gives the alternates. */
  readonly alternates?: (hosts: string[], request: RequestView, tools: PluginTools<Config>) => readonly string[];
  /** On the compute, after its claim, as one atomic read. `false` reschedules. One named `group` replaces Nova's own. */
  readonly lateChecks?: ByName<PluginLateCheck<Config>>;
}

/** Gives a plugin its types. A plugin file makes the result its default export. */
export function definePlugin<Defaults extends PluginOptions>(
  plugin: Plugin<Configured<Defaults>> & { readonly config?: Defaults },
): Plugin {
  return plugin as Plugin;
}

/** A plugin threw, looped, exited, returned something unusable or is not deterministic, so the search has no verdict. */
export class PluginError extends Error {
  override readonly name = 'PluginError';
}
