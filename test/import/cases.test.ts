// Whole inputs that were once imported or run untruly.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { outcomesOfModel } from '../../src/check/outcomes.ts';
import { runModel } from '../../src/check/run.ts';
import { compile } from '../../src/cloud/compile.ts';
import { importScenario } from '../../src/import/import.ts';
import { readSources } from '../../src/import/sources.ts';
import { importText } from '../../src/import/write.ts';
import { parseScenario, readScenario, toScenario } from '../../src/scenario/load.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { MAIN } from '../support.ts';

const path = (name) => join(import.meta.dirname, '../fixtures/openstack/cases', name);
const imported = (...names) => importScenario(readSources(names.map(path)));
const endsOf = ({ servers }) =>
  Object.fromEntries(Object.entries(servers).map(([name, { host, fault, status }]) => [name, fault ?? host ?? status]));

/** The import without its comments, and then the case's steps. */
function runWithSteps(name) {
  const text = importText(imported(`${name}/cloud`)).replace(/^#.*\n/gm, '') + readFileSync(path(`${name}/steps.yaml`));
  return runModel(compile(parseScenario(text, name).scenario)).outcome;
}

describe('flavors', () => {
  it('places no server on a host that lacks its devices or traits', () => {
    const { outcome } = runModel(compile(readScenario(path('devices-and-traits/scenario.json')).scenario));
    const [none, alias] = ['NoValidHost', 'PciRequestAliasNotDefined'];
    expect(endsOf(outcome)).toEqual({ pcpu: none, trait: none, avx: none, vgpu: none, pci: alias });
    expect(endsOf(runWithSteps('devices-and-traits'))).toEqual({ g: alias, v: none, t: none });
    const said = imported('devices-and-traits/cloud').warnings.join('\n');
    for (const want of [/"a100"/, /VGPU/, /CUSTOM_FAST/, /huge pages/, /provider trait list/])
      expect(said).toMatch(want);
  });

  it('keeps a plain server off an isolated aggregate', () => {
    expect(endsOf(runWithSteps('isolated-aggregate'))).toEqual({ n: 'gen1' });
  });

  it('keeps pinned and shared servers to their own CPUs', () => {
    const { servers, hosts } = runWithSteps('pinned-on-shared');
    expect(endsOf({ servers })).toMatchObject({ 's-1': 'shared1', 's-2': 'shared1' });
    const pinned = Object.entries(servers).filter(([name, { status }]) => name.startsWith('p') && status === 'ACTIVE');
    expect(new Set(pinned.map(([, { host }]) => host))).toEqual(new Set(['pin1']));
    expect([hosts.pin1.allocated.PCPU, hosts.shared1.allocated.VCPU]).toEqual([4 * pinned.length, 4]);
  });

  it('cuts a request down to the quota', () => {
    const { outcome } = runModel(compile(readScenario(path('min-count/scenario.json')).scenario));
    expect(Object.values(endsOf(outcome))).toEqual(['h1', 'h1', 'h1', 'NOT_CREATED', 'NOT_CREATED']);
  });

  it('draws the candidates', async () => {
    const model = compile(readScenario(path('randomize-candidates/scenario.json')).scenario);
    const { outcomes } = await outcomesOfModel(model, { runs: 20, jobs: 1 });
    expect(new Set(outcomes.flatMap(({ outcome }) => Object.values(endsOf(outcome))))).toEqual(
      new Set(['h1', 'h2', 'h3']),
    );
  });

  it('suggests a burst that succeeds on a cloud of volumes, through a pipe', () => {
    const result = imported('volume-cloud/cloud');
    expect(Object.keys(result.scenario.flavors)).toEqual(['m4']);
    expect(result.scenario.servers.map(({ volume }) => volume)).toEqual([true, true, true, true]);
    const input = importText(result).replace(/^#( {2}- \{ boot)/m, '$1');
    const { outcome } = JSON.parse(execFileSync(process.execPath, [MAIN, 'run', '/dev/stdin', '--json'], { input }));
    expect(Object.values(outcome.servers).map(({ status }) => status)).toEqual(Array(7).fill('ACTIVE'));
  }, 60_000);
});

describe('files', () => {
  const NODE = { name: 'node-a', vcpus: 4, memory_mb: 8192, disk_gb: 100 };
  const TINY = { vcpus: 1, memory_mb: 768, root_gb: 5 };

  it.each([
    ['indented-session/session.txt', { hosts: [{ name: 'node-a', vcpus: 16 }] }],
    ['nova-client-tables/flavor-list.txt', { flavors: { tiny: TINY } }],
    ['nova-client-tables/flavor-show.txt', { flavors: { tiny: { ...TINY, extra_specs: { fast: 'true' } } } }],
    ['nova-client-tables/hypervisor-show.txt', { hosts: [NODE] }],
    ['wrapped-cpu-info/show.txt', { hosts: [NODE] }],
  ])('reads %s', (name, expected) => expect(imported(name).scenario).toMatchObject(expected));

  it('does not advise the command that printed an empty list', () => {
    const said = imported('empty-list/groups.json', 'empty-list/services.json').warnings.join();
    expect(said).not.toContain('server group list');
    expect(said).toContain('aggregate list');
  });

  it('writes the same without --release as with its default', () => {
    const sources = readSources([path('old-names/nova.conf')]);
    expect(importScenario(sources)).toEqual(importScenario(sources, 'zed'));
    expect(importScenario(sources).scenario.config.filter_scheduler).toBeUndefined();
  });

  it("applies Kolla's file for a host to that host", () => {
    const { scenario, warnings } = imported('per-host-conf/config');
    const { hosts } = resolveTopology(toScenario(scenario, 'import').scenario);
    expect([...hosts.values()].map((host) => host.reserved_host_memory_mb)).toEqual([32768, 4096]);
    expect(warnings.join()).not.toContain('overridden');
  });
});
