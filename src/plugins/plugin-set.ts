import { relative } from 'node:path';
import type { Hooks } from '../../actors/hook-calls.ts';
import { stoppable } from '../base/confine/confine.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { type BootSpec, type PluginConfig, revisionOf, type Topology } from '../nova/topology.ts';
import type { ExtraWeigher, RankerOptions } from '../ranking/ranker.ts';
import { demandOf } from '../resources/demand.ts';
import { AVAILABLE_FILTERS, type PluginOption } from '../scenario/plugin-config.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { PluginsUsed } from '../trace/trace.ts';
import { deepFreeze } from './freeze.ts';
import { type Contract, Guard, type Work } from './guard.ts';
import { bindHooks, hooksOf, type OutcomeParts } from './hooks.ts';
import { isPython, type LoadedPlugin, loadPlugins } from './load.ts';
import { ORDERS } from './memory.ts';
import {
  configView,
  type DeclaredOption,
  declaredOptions,
  multiplierOption,
  multiplierOptionOf,
  pythonOptions,
  valueIn,
} from './options.ts';
import { type Plugin, PluginError, type PluginProperty, type PluginTopology, type PluginWeigher } from './plugin.ts';
import { PythonClasses } from './python/classes.ts';
import { shownOrigin } from './python/copy.ts';
import { settingsOf } from './python/views.ts';

const CONTRACTS = {
  filter: { shown: ['host', 'request'], expected: 'true or false', accepts: (result) => typeof result === 'boolean' },
  weigher: { shown: ['host', 'request'], expected: 'a finite number', accepts: Number.isFinite },
  hook: { shown: ['host', 'request', 'tools'], expected: 'at once', accepts: (result) => typeof result === 'string' },
  'late check': {
    shown: ['host', 'request', 'cloud'],
    expected: 'true or false',
    accepts: (result) => typeof result === 'boolean',
  },
  property: {
    shown: ['cloud'],
    expected: 'a message or undefined',
    accepts: (result) => result === undefined || result === null || (typeof result === 'string' && result !== ''),
  },
} satisfies Record<string, Omit<Contract, 'label'>>;

function contractOf(kind: keyof typeof CONTRACTS, name: string): Omit<Contract, 'label'> {
  return kind === 'hook' && name === 'alternates'
    ? { ...CONTRACTS.hook, shown: ['hosts', 'request', 'tools'] }
    : CONTRACTS[kind];
}

type Part = readonly [kind: keyof typeof CONTRACTS, name: string, work: Work];

function partsOf(plugin: Plugin): Part[] {
  const { filters, weighers, properties, lateChecks } = plugin;
  return [
    ...hooksOf(plugin).map(([name, work]): Part => ['hook', name, work]),
    ...Object.entries(lateChecks ?? {}).map(([name, check]): Part => ['late check', name, check]),
    ...Object.entries(filters ?? {}).map(([name, filter]): Part => ['filter', name, filter]),
    ...Object.entries(weighers ?? {}).map(([name, own]): Part => ['weigher', name, own.weigh.bind(own)]),
    ...Object.entries(properties ?? {}).map(([name, own]): Part => ['property', name, own.check.bind(own)]),
  ];
}

function byName<From, To>(items: ReadonlyMap<string, From>, convert: (item: From) => To): Record<string, To> {
  return Object.setPrototypeOf(Object.fromEntries([...items].map(([name, item]) => [name, convert(item)])), null);
}

function serverView({ release }: Topology, server: BootSpec): PluginTopology['servers'][string] {
  const { flavor, group, project_id, volume } = server;
  const { cells, devices } = demandOf(release, server);
  return {
    flavor: flavor.name,
    group: group?.name ?? null,
    project_id,
    ...(cells && { numa: cells }),
    ...(devices && { pci_devices: devices }),
    ...(volume && { volume }),
  };
}

/** It is made again when a live cloud has changed its servers or hosts. */
function viewOf(topology: Topology, options: readonly DeclaredOption[]): () => PluginTopology {
  let view: PluginTopology | undefined;
  let revision = 0;
  return () => {
    if (view && revision === revisionOf(topology)) return view;
    revision = revisionOf(topology);
    view = deepFreeze({
      config: configView(topology, options),
      hosts: byName(topology.hosts, (host) => host),
      aggregates: byName(topology.aggregates, (aggregate) => aggregate),
      flavors: byName(topology.flavors, (flavor) => flavor),
      groups: byName(topology.groups, (group) => group),
      servers: byName(topology.servers, (server) => serverView(topology, server)),
    });
    return view;
  };
}

export interface BoundProperty {
  readonly name: string;
  readonly when: PluginProperty['when'];
  check(cloud: Outcome): string | undefined;
}

/** What Python's classes are loaded with. Like the paths of files, it can be sent to a thread. */
export interface PluginSetup {
  /** A release or an interpreter, `python3` by default. */
  readonly python?: string;
  /** Dotted names to import. */
  readonly classes?: readonly string[];
  /** The options that may be a plugin's. Its code can read them as it loads. */
  readonly config?: PluginConfig;
  /** Whether a scenario's dotted names may be imported. */
  readonly mayImport?: boolean;
}

/** The plugins of one search, merged, with every function behind a guard. */
export class PluginSet {
  readonly loaded: readonly LoadedPlugin[];
  readonly setup: PluginSetup;
  readonly python: PythonClasses | undefined;
  readonly #declared: readonly DeclaredOption[];
  readonly #guards = {
    filter: new Map<string, Guard>(),
    weigher: new Map<string, Guard>(),
    property: new Map<string, Guard>(),
    hook: new Map<string, Guard>(),
    'late check': new Map<string, Guard>(),
  };
  readonly #weighers = new Map<string, PluginWeigher>();
  readonly #moments = new Map<string, PluginProperty['when']>();
  #failure: unknown;

  constructor(loaded: readonly LoadedPlugin[], builtInProperties: readonly string[], setup: PluginSetup = {}) {
    this.loaded = loaded;
    this.setup = setup;
    this.#declared = declaredOptions(loaded.map(({ plugin }) => plugin));
    for (const { plugin, file } of loaded) {
      for (const [kind, name, work] of partsOf(plugin)) {
        const label = `${kind} "${name}"${file ? ` of ${relative('.', file)}` : ''}`;
        if (this.#guards[kind].has(name) || (kind === 'property' && builtInProperties.includes(name))) {
          const cause =
            kind === 'hook' ? 'is defined by an earlier plugin too. Keep one' : 'has a name that is taken already';
          throw new InputError(printable(`The ${label} ${cause}.`));
        }
        this.#guards[kind].set(name, new Guard({ label, ...contractOf(kind, name) }, work));
      }
      for (const [name, weigher] of Object.entries(plugin.weighers ?? {})) this.#weighers.set(name, weigher);
      for (const [name, { when }] of Object.entries(plugin.properties ?? {})) this.#moments.set(name, when);
    }
    this.python = this.#loadPython();
  }

  get isEmpty(): boolean {
    return this.loaded.length === 0 && !this.python;
  }

  /** Those that a scenario may set. */
  get options(): PluginOption[] {
    const multipliers = [...this.#weighers.keys()].flatMap((name) => this.#multiplierOption(name) ?? []);
    return [
      ...this.#declared,
      ...multipliers,
      ...(this.setup.mayImport ? [AVAILABLE_FILTERS] : []),
      ...(this.python ? pythonOptions(this.python.description, this.setup.config) : []),
    ];
  }

  get used(): PluginsUsed {
    const { filter, weigher, property, hook } = this.#guards;
    const hooks = [...hook.keys(), ...[...this.#guards['late check'].keys()].map((name) => `lateChecks.${name}`)];
    const files = this.loaded.flatMap(({ file }) => (file ? [relative('.', file)] : []));
    const classes = (wanted: string): string[] =>
      this.python?.description.classes.flatMap(({ kind, name }) => (kind === wanted ? name : [])) ?? [];
    const objects = this.loaded.length - files.length;
    return {
      files,
      ...(objects > 0 && { objects }),
      filters: [...filter.keys(), ...classes('filter')],
      weighers: [...weigher.keys(), ...classes('weigher')],
      properties: [...property.keys()],
      ...(hooks.length > 0 && { hooks }),
      ...(this.python && { python: this.python.python }),
    };
  }

  rankingFor(
    topology: Topology,
  ): Required<Pick<RankerOptions, 'filters' | 'weighers'>> & Pick<RankerOptions, 'classes'> {
    const view = viewOf(topology, this.#declared);
    const { filter, weigher } = this.#guards;
    return {
      filters: new Map(
        [...filter].map(([name, guard]) => [name, (host, request) => guard.call(host, request, view()) as boolean]),
      ),
      weighers: new Map(
        [...weigher].map(([name, guard]) => [
          name,
          {
            weigh: (host, request) => guard.call(host, request, view()) as number,
            ...this.#scalesOf(name, topology),
          },
        ]),
      ),
      classes: this.python?.rankingFor(topology),
    };
  }

  hooksFor(topology: Topology, parts: OutcomeParts): Hooks {
    return bindHooks(this.#guards.hook, this.#guards['late check'], viewOf(topology, this.#declared), parts);
  }

  propertiesFor(topology: Topology): BoundProperty[] {
    const view = viewOf(topology, this.#declared);
    return [...this.#guards.property].map(([name, guard]) => ({
      name,
      when: this.#moments.get(name) ?? 'always',
      check: (cloud) => (guard.call(cloud, view()) as string | null | undefined) ?? undefined,
    }));
  }

  /** Throws if any function's answers depend on more than its arguments, and from then on. */
  verify(): void {
    if (this.#failure) throw this.#failure;
    const guards = Object.values(this.#guards).flatMap((own) =>
      [...own.values()].filter((guard) => guard.hasNewSamples),
    );
    try {
      this.python?.verify();
      if (guards.length === 0) return;
      stoppable(() => {
        for (const guard of guards) guard.repeatSamples();
        this.#compareWithCopies();
        for (const guard of guards) guard.probeOrder();
      });
    } catch (error) {
      this.#failure = error;
      throw error;
    }
  }

  #multiplierOption(name: string): DeclaredOption | undefined {
    const weigher = this.#weighers.get(name) as PluginWeigher;
    const option = multiplierOptionOf(name, weigher);
    return option === undefined ? undefined : multiplierOption(option, weigher.multiplier ?? 1);
  }

  #scalesOf(name: string, topology: Topology): Omit<ExtraWeigher, 'weigh'> {
    const { minval, maxval, multiplier = 1 } = this.#weighers.get(name) as PluginWeigher;
    const option = this.#multiplierOption(name);
    if (!option) return { minval, maxval, multiplier };
    return { minval, maxval, multiplier: valueIn(topology, option) as number, multiplierOption: option.name };
  }

  #loadPython(): PythonClasses | undefined {
    const { python = 'python3', classes: dotted = [], config } = this.setup;
    const files = this.loaded.flatMap(({ file }) => (file && isPython(file) ? file : []));
    const taken = [...this.#guards.filter.keys(), ...this.#guards.weigher.keys()];
    const classes = dotted.filter((path) => !taken.some((name) => path.endsWith(`.${name}`)));
    if (files.length + classes.length === 0) return undefined;
    const loaded = new PythonClasses(python, { folder: process.cwd(), files, classes, taken }, settingsOf(config));
    const names = new Set<string>();
    for (const { kind, name, origin } of loaded.description.classes) {
      if (names.has(name) || this.#guards[kind].has(name))
        throw new InputError(
          printable(`The ${kind} "${name}" of ${shownOrigin(origin)} has a name that is taken already.`),
        );
      names.add(name);
    }
    return loaded;
  }

  #compareWithCopies(): void {
    const files = this.loaded.flatMap(({ file }) => file ?? []);
    for (const [index, order] of ORDERS.entries()) {
      const parts = loadPlugins(files).flatMap(({ plugin }) => partsOf(plugin));
      // One function may read what another has stored.
      if (index % 2 === 0) parts.reverse();
      for (const [kind, name, work] of parts) this.#guards[kind].get(name)?.compareWith(work, order);
    }
  }
}

/**
 * Runs synchronous work that may call plugins, which makes each call cheap to guard. A plugin that keeps state can
 * trip the search itself, so after an error it is tested first.
 */
export function guarded<Result>(plugins: PluginSet | undefined, work: () => Result): Result {
  if (!plugins || plugins.isEmpty) return work();
  try {
    return stoppable(work);
  } catch (error) {
    if (!(error instanceof PluginError)) plugins.verify();
    throw error;
  }
}
