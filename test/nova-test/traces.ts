import { samplerFor } from '../../src/check/sample.ts';
import { compile } from '../../src/cloud/compile.ts';
import { traceOf } from '../../src/cloud/tracing.ts';
import { check, loadScenario } from '../../src/library/index.ts';
import { record } from '../../src/search/record.ts';
import { readTrace } from '../../src/trace/file.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

/** The shrunk trace that `check` saves. */
export async function traceFor(scenario, property: string, options = {}) {
  const { violations } = await check(scenario, {
    out: sandbox().folder,
    properties: [property],
    runs: 400,
    ...options,
  });
  return readTrace(violations[0].trace);
}

/** Two members of a group that must stay apart leave their hosts, and both can pick the empty one. */
export const drains = (how: string, parallelism: number) => ({
  config: { scheduler: { workers: 1 } },
  hosts: [host('h1'), host('h2'), host('h3')],
  flavors: SMALL,
  groups: { web: { policy: 'anti-affinity' } },
  servers: [
    { name: 'a', flavor: 'small', host: 'h1', group: 'web' },
    { name: 'b', flavor: 'small', host: 'h2', group: 'web' },
    { name: 'c', flavor: 'small', host: 'h1' },
  ],
  steps: [{ parallel: ['h1', 'h2'].map((drain) => ({ drain, how })), parallelism }],
});

const ODD_SERVER = `a'); """ \\ 日本 ${'x'.repeat(70)}`;

const member = (name: string) =>
  boot(name, {
    group: 'w"eb',
    availability_zone: 'east',
    project_id: 'beta',
    image_properties: { hw_architecture: 'x86_64' },
    scheduler_hints: { different_host: ['old'] },
  });

const big = (name: string, more = {}) => host(name, { memory_mb: 163_840, availability_zone: 'east', ...more });

/** Two members race for one host. Each big host would win instead, if the one setting that rules it out were lost. */
export const EVERY_SETTING = {
  name: 'every """setting \\ é',
  scheduler_cache: 'cold',
  config: {
    DEFAULT: { reserved_host_memory_mb: 1024, cpu_allocation_ratio: 2 },
    filter_scheduler: {
      enabled_filters: [
        'ComputeFilter',
        'ComputeCapabilitiesFilter',
        'ImagePropertiesFilter',
        'ServerGroupAntiAffinityFilter',
        'DifferentHostFilter',
        'AggregateMultiTenancyIsolation',
      ],
      weight_classes: ['RAMWeigher', 'IoOpsWeigher', 'BuildFailureWeigher', 'ServerGroupSoftAntiAffinityWeigher'],
      shuffle_best_same_weighed_hosts: true,
    },
    workarounds: { disable_group_policy_check_upcall: true },
  },
  hosts: [
    host('h2', { availability_zone: 'east' }),
    host("h'1 é", { availability_zone: 'east' }),
    big('off', { disabled: true }),
    big('full', { leaked: { VCPU: 16 } }),
    big('taken'),
    big('theirs'),
    big('arm', { supported_instances: [['aarch64', 'kvm', 'hvm']] }),
    big('xen', { hypervisor_type: 'Xen' }),
    big('west', { availability_zone: 'west' }),
  ],
  aggregates: { tenant: { hosts: ['theirs'], metadata: { filter_tenant_id: 'other' } } },
  flavors: { small: { ...SMALL.small, swap: 512, extra_specs: { 'capabilities:hypervisor_type': 'QEMU' } } },
  groups: { 'w"eb': { policy: 'anti-affinity' } },
  servers: [{ name: 'old', flavor: 'small', host: 'taken', project_id: 'other' }],
  steps: [{ restart: 'scheduler' }, { parallel: [member(ODD_SERVER), member('b')] }],
};

/** The first of the seeded runs that `wanted` accepts, as it is. */
export function unshrunk(scenario, wanted, options = {}) {
  const model = compile(loadScenario(scenario), options);
  for (let run = 0; run < 500; run++) {
    const trace = traceOf(model, record(model.kernel, samplerFor(model, { seed: 1, strategy: 'portfolio' }, run)));
    if (wanted(trace)) return trace;
  }
  throw new Error('no such run');
}

export const everySetting = () => unshrunk(EVERY_SETTING, ({ violations }) => violations[0]?.message.includes("h'1"));

/** The statements of the test method, each on one line. */
export const statementsOf = (source) =>
  source
    .slice(source.indexOf('    def test_'))
    .replace(/^ *#.*\n/gm, '')
    .replace(/\(\n +/g, '(')
    .replace(/\n {12}/g, ' ')
    .split(/\n+ */)
    .slice(1, -1);
