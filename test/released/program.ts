// A user's program, which is compiled and never run. It compiled against release 0.1.0, so it must not be changed.
import fc from 'fast-check';
import * as nova from 'novarace';
import { arbitraryScenario, type ScenarioOptions } from 'novarace/fast-check';
import 'novarace/vitest';
import { expect } from 'vitest';

type Names = readonly string[];
type ByName<Value> = Readonly<Record<string, Value>>;
type Violation = { property: string; message: string };
type Difference = { step: number; recorded: string; now: string } | null;
type Exhaustion = { complete: boolean; stopped_by: string | null; bounds: string; collision_chance: number };

const input: nova.ScenarioInput = {
  name: 'mine',
  release: 'zed',
  quirks: { error_servers: 'count', late_check_counts_as_failed_build: true },
  config: { scheduler: { max_attempts: 3 }, filter_scheduler: { host_subset_size: 2 } },
  hosts: [{ name: 'h', count: 2, vcpus: 4, memory_mb: 8192, disk_gb: 100, spawn: 'ok', availability_zone: 'east' }],
  aggregates: { fast: { hosts: ['h-1'], metadata: { nvme: 'true' } } },
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20, extra_specs: { a: 'b' } } },
  groups: { web: { policy: 'anti-affinity', max_server_per_host: 2 } },
  servers: [{ name: 'old', flavor: 'small', host: 'h-1', group: 'web' }],
  steps: [
    { boot: 'web', burst: 2, flavor: 'small', group: 'web', scheduler_hints: { different_host: ['old'] } },
    { parallel: [{ delete: 'old' }, { audit: 'h-1' }, { boot: 'db', count: 2, flavor: 'small' }] },
    { disable: 'h-1' },
    { enable: 'h-1' },
    { break: 'h-1' },
    { repair: 'h-1' },
    { restart: 'scheduler' },
  ],
  faults: { spawn_failures: 1, restarts: 1, lost_messages: 1, timeouts: 1, audits: 1 },
  latency: { rpc: { min: '1ms', mean: '4ms' }, spawn: '5s' },
  plugins: ['./plugin.mjs'],
  expect: ['host-blame'],
};

// A plugin's own tests write out a host and a request, so a key that is added to either has to be optional.
const flavor = { name: 'small', vcpus: 1, memory_mb: 2048, root_gb: 20, ephemeral_gb: 0, swap: 0, extra_specs: {} };
const host: nova.HostView = {
  name: 'h1',
  vcpus: 8,
  memory_mb: 16384,
  disk_gb: 200,
  cpu_allocation_ratio: 4,
  ram_allocation_ratio: 1,
  disk_allocation_ratio: 1,
  up: true,
  disabled: false,
  aggregates: [{ name: 'fast', metadata: { nvme: 'true' } }],
  supported_instances: [['x86_64', 'kvm', 'hvm']],
  hypervisor_type: 'QEMU',
  hypervisor_version: 7002000,
  cpu_info: { vendor: 'Intel', features: ['avx2'], topology: { cores: 16 } },
  vcpus_used: 0,
  memory_mb_used: 0,
  disk_gb_used: 0,
  num_instances: 0,
  num_io_ops: 0,
  failed_builds: 0,
  instances: ['old'],
};
const request: nova.RequestView = {
  server: 'a',
  flavor,
  project_id: 'alpha',
  availability_zone: 'east',
  image_properties: {},
  scheduler_hints: { same_host: ['old'], mine: 'x' },
  force_hosts: [],
  ignore_hosts: [],
  retry_hosts: [],
  group: { policy: 'affinity', max_server_per_host: 1, members: [], hosts: [] },
};

function readTopology(topology: nova.PluginTopology): void {
  topology satisfies {
    hosts: ByName<{ name: string; vcpus: number; memory_mb: number; disk_gb: number }>;
    aggregates: ByName<{ hosts: Names; metadata: ByName<string> }>;
    flavors: ByName<typeof flavor>;
    groups: ByName<{ policy: string; max_server_per_host: number }>;
    servers: ByName<{ flavor: string; group: string | null; project_id: string }>;
  };
}

function readOutcome(outcome: nova.Outcome): undefined {
  outcome.servers satisfies ByName<{ status: string; host: string | null; fault: unknown }>;
  outcome.hosts satisfies ByName<{ failed_builds: number }>;
}

function readTrace(trace: nova.Trace): void {
  trace satisfies {
    format: number;
    scenario: nova.Scenario;
    plugins?: { files: Names; filters: Names; weighers: Names; properties: Names };
    properties: Names;
    violations: readonly (Violation & { step: number })[];
    finished: boolean;
    outcome: nova.Outcome;
    choices: readonly { kind: string; thread: string; what: string }[];
    events: readonly { process: string }[];
  };
  trace.diagnosis?.needsRace satisfies boolean | undefined;
  trace.events[0]?.says?.[0]?.text satisfies string | undefined;
}

const plugin: nova.Plugin = nova.definePlugin({
  filters: { Big: (seen, asked, topology) => seen.vcpus > asked.flavor.vcpus && seen.name in topology.hosts },
  weighers: { Full: { weigh: (seen) => seen.memory_mb_used, multiplier: 2 } },
  properties: {
    always: { when: 'always', check: readOutcome },
    rest: { when: 'at-rest', check: (_, topology) => void readTopology(topology) },
    sometimes: { when: 'sometimes', check: () => 'not yet' },
  },
});

const common = {
  plugins: [plugin, 'plugin.mjs'],
  release: 'mitaka',
  quirks: { scheduler_fault_hides_driver_error: false },
  onWarning: (warning: string): void => console.warn(warning),
};
const search: nova.SearchOptions = { runs: 1, time: '1s', seed: 1, strategy: 'pct', exhaustive: false, jobs: 1 };
const checking: nova.CheckOptions = { ...common, ...search, properties: ['capacity'], corpus: 'races', out: null };
const running: nova.RunOptions = { ...common, seed: 1, live: true, trace: 'run.json' };
const simulating: nova.SimulateOptions = { runs: 1, seed: 1, jobs: 1, vary: { rate: [1] }, rate: 1, crashes: ['h@1s'] };
checking satisfies Pick<nova.CheckOptions, keyof typeof common>;

const scenario: nova.Scenario = nova.loadScenario(input, common);
scenario satisfies { name: string; release: string; hosts: readonly { name: string }[]; expect: Names };
scenario.steps.map((step) => ('boot' in step ? step.flavor : 'delete' in step ? step.delete : '')) satisfies string[];

const checked: nova.CheckReport = await nova.check(scenario, checking);
checked satisfies {
  scenario: string;
  verdict: 'violated' | 'no-violation-found' | 'proved';
  seed: number;
  runs: number;
  states: number;
  runs_counted: number;
  distinct_outcomes: number;
  reached: Record<
    'conflicts' | 'reschedules' | 'late_check_failures' | 'exhausted_retries' | 'deletes_in_build',
    number
  >;
  seconds: number;
  properties: Names;
  violations: readonly (Violation & { expected: boolean; steps: number; trace: string | null; explanation: string })[];
  missing: Names;
  corpus: readonly { trace: string; property: string; status: string; first_difference: Difference }[];
  interrupted: boolean;
};
checked.exhaustive satisfies Exhaustion | undefined;
checked.shard satisfies { index: number; count: number } | undefined;

const ends: nova.OutcomesReport = await nova.outcomes('stuck-build', search);
ends satisfies { complete: boolean; runs: number; unlisted_runs: number; interrupted: boolean };
ends.outcomes satisfies readonly { outcome: nova.Outcome; count: number }[];

const ran: nova.RunReport = await nova.run(input, running);
ran satisfies { seed: number; steps: number; outcome: nova.Outcome; violations: readonly Violation[] };

const replayed: nova.ReplayReport = await nova.replay('trace.json', common);
replayed satisfies {
  status: 'reproduced' | 'fixed' | 'diverged';
  outcome: nova.Outcome;
  violations: readonly Violation[];
  first_difference: Difference;
  explanation: string | null;
};

const simulated: nova.SimulationReport = await nova.simulate(input, simulating);
simulated satisfies { cells: readonly { vary: object }[]; comparison: unknown; interrupted: boolean };

const ranking: nova.RankInput = { hosts: [host, { name: 'h2' }], request, config: { ram_weight_multiplier: 2 } };
const ranked: nova.RankResult = nova.rank(ranking);
ranked satisfies { passed: string[]; rejectedBy: Record<string, string>; weights: Record<string, number> };

const driver: nova.Driver = {
  spawn: async (task: nova.DriverTask) =>
    task satisfies { server: string; host: string; flavor: typeof flavor; signal: AbortSignal },
  destroy: async () => {},
};
const live: nova.CloudOptions = { ...common, seed: 1, driver, driverTimeoutMs: 1, inspect: (event) => event.type };
const cloud: nova.Cloud = nova.startCloud(input, live);
(await cloud.boot({ boot: 'a', flavor: 'small', burst: 2 })) satisfies nova.Outcome['servers'];
await cloud.boot('b', { flavor: 'small', group: 'web' });
await cloud.delete('b');
readOutcome(await cloud.settled());
readTrace(cloud.trace());
await cloud.stop();

const explorer: nova.Explorer = nova.explore(cloud.trace(), common);
explorer satisfies { position: number; branch: string; outcome: nova.Outcome; violations: readonly Violation[] };
await nova.replay(explorer.trace());
nova.explore().boot('a', { flavor: 'small', count: 2 });
for (const method of ['pending', 'step', 'run', 'release', 'back', 'forward', 'servers', 'hosts'] as const)
  explorer[method]().toString();
for (const method of ['log', 'find', 'outcomes', 'shrink', 'view'] as const) explorer[method]();
for (const method of ['step', 'back', 'forward', 'goto', 'drop'] as const) explorer[method](1);
for (const method of ['hold', 'release', 'diff'] as const) explorer[method]('a', 'b');
for (const method of ['command', 'until', 'fork', 'switch', 'show', 'why', 'boot', 'delete', 'audit'] as const)
  explorer[method]('a');
for (const method of ['break', 'repair', 'restart', 'find', 'save', 'load', 'view', 'exportTest'] as const)
  explorer[method]('a');
explorer.log(true);

const bounds: ScenarioOptions = {
  release: 'zed',
  quirks: { error_servers: 'count' },
  maxHosts: 2,
  maxServers: 2,
  operations: ['multi-create', 'zone', 'force-host', 'delete', 'audit', 'disable', 'break', 'restart', 'down'],
  faults: ['spawn_failures', 'restarts', 'lost_messages', 'timeouts', 'audits'],
};
await fc.assert(
  fc.asyncProperty(arbitraryScenario(bounds), async (generated: nova.Scenario) => {
    await expect(generated).toHoldInvariants(checking);
    await expect(generated).not.toViolate('capacity', checking);
  }),
);
