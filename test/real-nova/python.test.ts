import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { GUIDE } from '../../.ci/guide.mjs';
import { pluginSet } from '../../src/cloud/open.ts';
import { check, explore, loadScenario, outcomes, rank, run, simulate, startCloud } from '../../src/library/index.ts';
import { weigherPath } from '../../src/nova/classes.ts';
import { releaseOf } from '../../src/nova/releases.ts';
import { rankWithPlugins } from '../../src/plugins/rank.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';
import { readVectors } from '../vectors/read.ts';

const HEAD = `from nova import availability_zones, context, objects
from nova.scheduler import filters, weights
from oslo_config import cfg
`;

function pluginFile(code: string, name = 'own.py'): string {
  const { folder, write } = sandbox();
  return join(folder, write(name, HEAD + code));
}

const indented = (body: string): string => body.trim().replace(/^/gm, '        ');
const filterOf = (body: string, top = ''): string => `${top}
class Own(filters.BaseHostFilter):
    def host_passes(self, host, spec):
${indented(body)}
`;

const cloud = (more = {}) => ({
  name: 'own',
  config: { scheduler: { workers: 1 } },
  hosts: [host('h1'), host('h2'), host('h3')],
  flavors: SMALL,
  steps: [{ parallel: [boot('a'), boot('b')] }],
  ...more,
});
const withCode = (code: string, more = {}) => ({ plugins: [pluginFile(code)], python: 'zed', ...more });
const hostsIn = ({ outcome }) => Object.values<{ host: string }>(outcome.servers).map((server) => server.host);
const THREE = [{ name: 'h1' }, { name: 'h2', vcpus_used: 4 }, { name: 'h3', vcpus_used: 8 }];

describe("Nova's own classes, loaded as plugins", () => {
  it('give the results of the built-in ones on all rank vectors', () => {
    const weighers = releaseOf('zed').defaults.filter_scheduler.weight_classes;
    const classes = ['nova.scheduler.filters.all_filters', ...weighers.map(weigherPath)];
    const plugins = pluginSet([], { python: 'zed', classes });
    // A second asking of each would only slow the test down.
    plugins.verify = () => {};
    const vectors = readVectors('rank');
    expect(vectors).toHaveLength(600);
    const named = vectors.flatMap(({ input }) => [
      input.config.enabled_filters ?? [],
      input.config.weight_classes ?? [],
    ]);
    expect([...plugins.used.filters, ...plugins.used.weighers]).toEqual(
      expect.arrayContaining([...new Set(named.flat())]),
    );
    for (const { id, input } of vectors) {
      const [result, builtIn] = [rankWithPlugins(input, {}, () => plugins), rank(input)];
      expect(result, id).toStrictEqual(builtIn);
      expect(Object.keys(result.weights), id).toEqual(Object.keys(builtIn.weights));
    }
  });

  it.each(['victoria', 'zed', '2025.1'])('fit cells and devices as the built-in ones do, under %s', async (python) => {
    const code = `from nova.scheduler.filters import numa_topology_filter, pci_passthrough_filter, compute_filter
from nova.scheduler.weights import pci
class NUMATopologyFilter(numa_topology_filter.NUMATopologyFilter): pass
class PciPassthroughFilter(pci_passthrough_filter.PciPassthroughFilter): pass
class ComputeFilter(compute_filter.ComputeFilter): pass
class PCIWeigher(pci.PCIWeigher): pass`;
    const numa = [0, 1].map(() => ({ dedicated: 3, shared: 4, memory_mb: 8192, pages_1g: 3 }));
    const flavor = (extra_specs) => ({ ...SMALL.small, vcpus: 2, extra_specs });
    const scenario = cloud({
      config: {
        filter_scheduler: { enabled_filters: ['ComputeFilter', 'NUMATopologyFilter', 'PciPassthroughFilter'] },
      },
      hosts: [host('h1', { numa, pci_devices: { gpu: 1 } }), host('h2', { numa }), host('h3', { numa, up: false })],
      flavors: {
        pinned: flavor({ 'hw:cpu_policy': 'dedicated', 'hw:mem_page_size': 'large' }),
        gpu: flavor({ 'pci_passthrough:alias': 'gpu:1' }),
      },
      steps: [...'abcde']
        .map((name) => ({ boot: name, flavor: 'pinned' }))
        .concat([...'fg'].map((name) => ({ boot: name, flavor: 'gpu' }))),
    });
    const [own, builtIn] = [await run(scenario, withCode(code, { python })), await run(scenario)];
    expect(own.outcome).toEqual(builtIn.outcome);
    expect(hostsIn(own).filter((name) => name === null)).toHaveLength(2);
  });
});

describe('a class', () => {
  const LOOKS = filterOf(
    `
admin = context.get_admin_context()
client = report.SchedulerReportClient()
assert spec.flavor.name == "small" and spec.flavor.extra_specs == {"own:tier": "gold"} and spec.project_id == "beta"
assert spec.image.properties.os_type == "linux" and spec.get_scheduler_hint("colour") == "red"
assert spec.instance_group.name == "db" and spec.instance_uuid in spec.instance_group.members
assert spec.scheduler_hints["group"] == [spec.instance_group.uuid] and spec.num_instances == 2
assert host.ram_allocation_ratio >= 1.0 and not host.service["disabled"] and len(host.uuid) == 36
if host.host == "h1":
    assert host.stats["num_proj_alpha"] == "1" and host.stats["num_os_type_None"] == "1"
    assert spec.get_scheduler_hint("different_host") in host.instances
if host.host != "h2":
    return False
assert host.stats["shelf"] == "top" and [(each.name, each.value) for each in host.metrics] == [("cpu.percent", 40)]
assert client.get_provider_traits(admin, host.uuid).traits >= {"CUSTOM_GOLD"}
assert availability_zones.get_host_availability_zone(admin, "h2") == "east"
assert availability_zones.get_host_availability_zone(admin, "h1") == "nova"
[rack] = objects.AggregateList.get_by_metadata_key(admin, "rack")
assert rack.hosts == ["h2"] and rack.metadata == {"rack": "1"} and rack.uuid == host.aggregates[0].uuid
return cfg.CONF.Own.limit == 3 and cfg.CONF.Own.names == ["x", "y"] and AT_LOAD == 3`,
    `from nova.scheduler.client import report
cfg.CONF.register_opts([cfg.IntOpt("limit", default=1), cfg.ListOpt("names")], "Own")
AT_LOAD = cfg.CONF.Own.limit`,
  );
  const looking = cloud({
    config: { own: { limit: 3, names: 'x,y' }, filter_scheduler: { enabled_filters: ['ComputeFilter'] } },
    hosts: [
      host('h1'),
      host('h2', { traits: ['CUSTOM_GOLD'], stats: { shelf: 'top' }, metrics: { 'cpu.percent': 40 } }),
    ],
    aggregates: { r1: { hosts: ['h2'], metadata: { rack: '1', availability_zone: 'east' } } },
    flavors: { small: { ...SMALL.small, extra_specs: { 'own:tier': 'gold' } } },
    groups: { db: { policy: 'soft-affinity' } },
    servers: [{ name: 'old', flavor: 'small', host: 'h1' }],
    steps: [
      boot('a', {
        ...{ count: 2, group: 'db', project_id: 'beta', image_properties: { os_type: 'linux' } },
        scheduler_hints: { colour: 'red', different_host: ['old'] },
      }),
    ],
  });

  it.each(['victoria', 'zed', '2025.1'])('sees the same in the model under %s as inside that Nova', async (release) => {
    const plugins = [pluginFile(LOOKS)];
    for (const options of [{ python: release }, { nova: release, onWarning() {} }]) {
      const { servers } = (await run(looking, { plugins, ...options })).outcome;
      expect([servers['a-1'].host, servers['a-2'].host]).toEqual(['h2', 'h2']);
    }
  });

  it('is told the destination of a move, and what the servers on a host are', async () => {
    const code = filterOf(`
assert spec.requested_destination.host == "h3" and spec.ignore_hosts == ["h1"]
return [(each.project_id, each.flavor.name) for each in host.instances.values()] == [("beta", "small")]`);
    const servers = [
      { name: 'a', flavor: 'small', host: 'h1' },
      { name: 'b', flavor: 'small', host: 'h3', project_id: 'beta' },
    ];
    const scenario = cloud({ servers, steps: [{ live_migrate: 'a', host: 'h3' }] });
    expect(hostsIn(await run(scenario, withCode(code)))).toEqual(['h3', 'h3']);
  });

  it('filters all the hosts that are left at once, in an order of its own', () => {
    const code = `class LastTwo(filters.BaseHostFilter):
    def filter_all(self, hosts, spec):
        return list(hosts)[::-1][:2]`;
    const hosts = [...THREE, { name: 'h4', disabled: true }];
    const { weights, rejectedBy } = rank({ hosts, config: { weight_classes: [] } }, withCode(code));
    expect([Object.keys(weights), rejectedBy]).toEqual([['h3', 'h2'], { h1: 'LastTwo', h4: 'ComputeFilter' }]);
  });

  it.each([
    ['True', ['h1', 'h2']],
    ['False', [null, null]],
  ])('honours run_filter_once_per_request = %s', async (once, hosts) => {
    const code = `${filterOf('return not spec.instance_group.hosts')}    run_filter_once_per_request = ${once}`;
    const scenario = cloud({
      groups: { g: { policy: 'anti-affinity' } },
      steps: [boot('a', { count: 2, group: 'g' })],
    });
    expect(hostsIn(await run(scenario, withCode(code)))).toEqual(hosts);
  });

  it("weighs between its bounds, by each aggregate's multiplier, and by what a filter has left on the host", () => {
    const code = `${filterOf('host.load = host.vcpus_used\nreturn True')}
from nova.scheduler import utils
class Load(weights.BaseHostWeigher):
    minval, maxval = 2, 6
    def weight_multiplier(self, host):
        return utils.get_weight_multiplier(host, "load_weight_multiplier", 2.0)
    def _weigh_object(self, host, spec):
        return host.load
class Place(weights.BaseHostWeigher):
    def weigh_objects(self, weighed, spec):
        return [each.weight for each in weighed]
    _weigh_object = None`;
    const hosts = [
      ...THREE,
      { name: 'h4', vcpus_used: 5, aggregates: [{ name: 'x', metadata: { load_weight_multiplier: '-8' } }] },
    ];
    expect(rank({ hosts, config: { weight_classes: [] } }, withCode(code)).weights).toEqual({
      h3: 3,
      h2: 1.875,
      h1: 0.75,
      h4: -6,
    });
  });

  it("may be one of Nova's that is not modelled, with Nova's options for it", async () => {
    const scenario = cloud({
      config: {
        filter_scheduler: { weight_classes: ['nova.scheduler.weights.metrics.MetricsWeigher'] },
        metrics: { weight_setting: 'cpu.percent=-1' },
      },
      hosts: [60, 10, 30].map((percent, index) => host(`h${index + 1}`, { metrics: { 'cpu.percent': percent } })),
    });
    const onWarning = (warning: string) => expect.unreachable(warning);
    for (const options of [{ python: 'zed' }, { nova: 'zed' }])
      expect(hostsIn(await run(scenario, { ...options, onWarning }))).toEqual(['h2', 'h2']);
  });

  it('works in every function that takes plugins', async () => {
    const options = withCode(filterOf('return host.host == "h3"'));
    expect((await outcomes(cloud(), { ...options, runs: 20, jobs: 2 })).outcomes.map(hostsIn)).toEqual([['h3', 'h3']]);
    expect((await check(cloud(), { ...options, exhaustive: true })).verdict).toBe('proved');
    expect((await simulate(cloud(), { ...options, runs: 2 })).cells).toHaveLength(1);
    const explorer = explore(cloud(), options);
    explorer.command('run');
    expect(hostsIn(explorer.trace())).toEqual(['h3', 'h3']);
    const live = startCloud(cloud({ steps: [] }), options);
    onTestFinished(() => live.stop());
    expect(await live.boot('a', { flavor: 'small' })).toMatchObject({ a: { host: 'h3' } });
  });

  it('may keep a cache, count its calls and time itself', async () => {
    const body = 'started = time.time()\nSEEN.append(datetime.datetime.now())\nreturn rack_of(host.host) != "3"';
    const top = 'import datetime, functools, time\nSEEN = []\nrack_of = functools.lru_cache(lambda name: name[1])';
    expect((await check(cloud(), withCode(filterOf(body, top), { exhaustive: true }))).verdict).toBe('proved');
  });
});

describe('a class that misbehaves', () => {
  const proof = (body: string, top = '') =>
    check(cloud(), withCode(filterOf(body, top), { exhaustive: true, out: null }));
  const failure = (message: RegExp) => ({ name: 'PluginError', message: expect.stringMatching(message) });

  it.each([
    ['return random.random() < 1', 'import random', /draws random numbers/],
    ['return DICE.random() < 0.9999', 'import random\nDICE = random.Random()', /draws random numbers/],
    ['return uuid.uuid4().int > 0', 'import uuid', /draws random numbers/],
    ['return datetime.now().hour != 3', 'from datetime import datetime', /changes with the clock/],
    ['return time.time() % 2 < 1', 'import time', /changes with the clock/],
    ['self.calls = getattr(self, "calls", 0) + 1\nreturn self.calls % 2 == 0', '', /keeps state/],
    ['return vars(self).setdefault(host.host, spec.instance_uuid) == spec.instance_uuid', '', /keeps state/],
    [
      'return {}["rack"]',
      '',
      /raised KeyError: 'rack'[\s\S]*own\.py", line \d+, in host_passes[\s\S]*host: \{"name":"h1"[\s\S]*request: /,
    ],
    [
      'return True',
      'class Typo(filters.BaseHostFilter):\n    def host_pass(self, host, spec): pass',
      /"Typo" .* raised NotImplementedError/,
    ],
    ['sys.exit(0)', 'import sys', /raised SystemExit/],
    ['os._exit(7)', 'import os', /ended Python with status 7/],
    ['return input()', '', /raised EOFError/],
    [
      'while True:\n    try:\n        while True: pass\n    except BaseException: pass',
      '',
      /seems to loop[\s\S]*host_passes/,
    ],
    ['return True', 'raise ValueError("early")', /own\.py: as it was loaded, the plugin raised ValueError: early/],
    [
      'return objects.InstanceList.get_by_host(context.get_admin_context(), host.host)',
      '',
      /database call InstanceList.get_by_host, which is unsupported/,
    ],
    [
      'try:\n    spec.instance_group or objects.Service.get_by_id(None, 1)\nexcept BaseException:\n    return True',
      '',
      /Service.get_by_id, which is unsupported/,
    ],
    [
      'return api.compute_node_get_all(context.get_admin_context())',
      'from nova.db.main import api',
      /a database call, which is unsupported/,
    ],
    [
      'return rpcapi.SchedulerAPI().update_aggregates(None, [])',
      'from nova.scheduler import rpcapi',
      /RPC message update_aggregates, which is unsupported/,
    ],
    [
      'return report.SchedulerReportClient().get("/usages")',
      'from nova.scheduler.client import report',
      /Placement for \/usages, which is unsupported/,
    ],
    ['return subprocess.call(["true"])', 'import subprocess', /started a process .* unsupported/],
    ['return host.stats.get("num_task_resize_prep", 0)', '', /num_task_resize_prep, which is unsupported/],
    [
      'return not any(key.startswith("num_task_") for key, _ in host.stats.items())',
      '',
      /all of a host's stats.*unsupported/,
    ],
    ['return all("vm_state" in each for each in host.instances.values())', '', /its vm_state.*unsupported/],
  ])('is stopped: %s', (body, top, message) => expect(proof(body, top)).rejects.toMatchObject(failure(message)));

  it('does not reach a server that listens', async () => {
    let connections = 0;
    const server = createServer((socket) => {
      connections++;
      socket.destroy();
    });
    await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
    onTestFinished(() => void server.close());
    const { port } = server.address() as { port: number };
    for (const [call, message] of [
      [
        `requests.get("http://127.0.0.1:${port}/load?key=secret")`,
        /HTTP request to 127.0.0.1\/load, which is unsupported/,
      ],
      [`urllib.request.urlopen("http://127.0.0.1:${port}")`, /HTTP request .* unsupported/],
      [`socket.socket().connect(("127.0.0.1", ${port}))`, /used a socket .* unsupported/],
    ] as const) {
      const body = `try:\n    ${call}\nexcept Exception:\n    pass\nreturn True`;
      await expect(proof(body, 'import requests, socket, urllib.request')).rejects.toMatchObject(failure(message));
    }
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(connections).toBe(0);
  });

  it('gives its traceback from inside Nova too', async () => {
    const options = { plugins: [pluginFile(filterOf('return 1 / 0'))], nova: 'zed' };
    await expect(run(cloud(), options)).rejects.toMatchObject(
      failure(/ZeroDivisionError inside Nova[\s\S]*host_passes[\s\S]*Its input/),
    );
  });

  it.each([
    ['def broken(:', /own\.py: zed could not load it: SyntaxError.*line 4/],
    ['import no_such_module', /No module named 'no_such_module'/],
    ['class _Hidden(filters.BaseHostFilter): pass', /defines no public subclass/],
  ])('cannot be loaded: %s', (code, message) => {
    expect(() => loadScenario(cloud(), withCode(code))).toThrow(
      expect.objectContaining({ name: 'InputError', message: expect.stringMatching(message) }),
    );
  });

  it('has its options judged by oslo.config, and a secret kept out of the scenario', () => {
    const top = 'cfg.CONF.register_opts([cfg.IntOpt("limit", min=1), cfg.StrOpt("token", secret=True)], "own")';
    const options = withCode(filterOf('return True', top), { onWarning() {} });
    const load = (own) => loadScenario(cloud({ config: { own } }), options);
    expect(() => load({ limit: 0 })).toThrow(/config\.own\.limit: limit is refused by oslo\.config: Should be greater/);
    expect(() => load({ limt: 2 })).toThrow(/Did you mean "limit"/);
    expect(load({ limit: 2, token: 'hunter2' }).plugin_config).toEqual({ own: { limit: '2' } });
  });
});

describe('the command line', () => {
  it('imports dotted classes and their options from nova.conf, and replays only when asked to', () => {
    const { folder, write, novarace, json } = sandbox();
    mkdirSync(join(folder, 'acme'));
    write('acme/__init__.py', '');
    write('acme/cells.py', 'NOISE = "novarace {}"');
    const top = 'import os\nfrom .cells import NOISE\ncfg.CONF.register_opt(cfg.IntOpt("most", default=9), "acme")';
    const body =
      'print(NOISE)\nos.write(1, b"{")\nreturn int(host.stats.get("num_proj_alpha", 0)) < cfg.CONF.acme.most';
    write('acme/filters.py', HEAD + filterOf(body, top));
    write(
      'nova.conf',
      '[filter_scheduler]\navailable_filters = nova.scheduler.filters.all_filters\navailable_filters = acme.filters.Own\nenabled_filters = ComputeFilter,Own\n[acme]\nmost = 1\npassword = hunter2\n',
    );
    const { scenario, warnings } = json('import', 'nova.conf', '--python', 'zed');
    expect(JSON.stringify(scenario)).not.toContain('hunter2');
    expect(warnings.join()).not.toMatch(/Own|available_filters/);
    write('s.json', { ...scenario, flavors: SMALL, steps: [boot('a'), boot('b')] });

    expect(novarace('run', 's.json')).toMatchObject({ status: 2, stderr: expect.stringContaining('--python') });
    const report = json('run', 's.json', '--python', 'zed', '--trace', 't.json');
    expect(hostsIn(report)).toEqual(['placeholder', null]);
    expect(novarace('replay', 't.json')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('runs no code unasked'),
    });
    expect(json('replay', 't.json', '--python', 'zed').status).toBe('reproduced');
    expect(hostsIn(json('run', 's.json', '--nova', 'zed', '--set', 'acme.most=2'))).toEqual([
      'placeholder',
      'placeholder',
    ]);
  });

  it('does what the guide says of its Python filter', () => {
    const { folder, write, json } = sandbox();
    const section = /^## A Python filter$[\s\S]*?(?=^## )/m.exec(GUIDE)[0];
    for (const [, code, name] of section.matchAll(/^```\w+\n((?:#|\/\/) (\S+\.\w+)\n[\s\S]*?)^```/gm))
      write(name, code);
    const commands = [...section.matchAll(/^npx novarace (.*)$/gm)].map(([, line]) => line.split(' '));
    expect(commands).toHaveLength(3);

    const found = json(...commands[0]);
    expect(found).toMatchObject({ exit: 1, violations: [{ property: 'one-per-project' }] });
    const steady = (text: string) => text.replace(/\b(h|web)-\d\b/g, '_');
    for (const line of /```text\n([^`]+)```/.exec(section)[1].trim().split('\n'))
      expect(steady(found.violations[0].explanation)).toContain(steady(line.trim()));
    const [race] = readdirSync(join(folder, 'races'));
    expect(JSON.parse(readFileSync(join(folder, 'races', race), 'utf8')).plugins.python).toBe('zed');
    const replay = commands[1].map((word) => (word === 'races/*.json' ? `races/${race}` : word));
    expect(json(...replay)).toMatchObject({ exit: 1, status: 'reproduced', nova: '26.2.2', first_difference: null });
    expect(json(...commands[2])).toMatchObject({ exit: 0, verdict: 'proved' });
  });
});
