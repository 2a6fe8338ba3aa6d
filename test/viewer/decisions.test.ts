import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { run } from '../../src/library/functions.ts';
import { decisionBehind } from '../../src/trace/decisions.ts';
import { readTrace, toTrace } from '../../src/trace/file.ts';
import { hostsIn } from '../../src/trace/host-ranges.ts';
import { boot, host, SAMPLE_RELEASES, SMALL, sandbox } from '../support.ts';

const NO_QUOTA = { quota: { instances: -1, cores: -1, ram: -1, server_group_members: -1 } };
const fixture = (name) => fileURLToPath(new URL(`../fixtures/reading/${name}.yaml`, import.meta.url));

async function traceOf(scenario, options = {}) {
  const trace = join(sandbox().folder, 'run.json');
  await run(typeof scenario === 'string' ? fixture(scenario) : { flavors: SMALL, ...scenario }, { trace, ...options });
  return readTrace(trace);
}

const hostsOf = ({ events }) => events[0].hosts.map(({ name }) => name);
const decisionsOf = ({ events }, server?) =>
  events.flatMap(({ decisions = [] }) => decisions).filter((each) => server === undefined || each.server === server);

/** Each host that the decision accounts for, with its verdict. */
const verdictsIn = (trace, { passed, rejected, leftOut, more = [] }) => [
  ...[...passed, ...rejected, ...(leftOut?.hosts ?? [])].map(({ host, ...verdict }) => [host, verdict]),
  ...more.flatMap(({ hosts, ...verdict }) => hostsIn(hosts, hostsOf(trace)).map((name) => [name, verdict])),
];

function expectWhole(trace) {
  expect(decisionsOf(trace).length).toBeGreaterThan(0);
  for (const decision of decisionsOf(trace)) {
    const listed = verdictsIn(trace, decision).map(([name]) => name);
    expect(listed.sort()).toEqual(hostsOf(trace).sort());
  }
  for (const [index, { chosen = [] }] of trace.events.entries())
    for (const { server, host } of chosen)
      expect(decisionBehind(trace, index + 1, server).passed.map((each) => each.host)).toContain(host);
}

describe('the decisions of a trace', () => {
  it.each(['multi', 'mix', 'shuf', 'big', 'long'])(
    'list each host of %s once, and weigh the chosen one',
    async (name) => expectWhole(await traceOf(name)),
  );

  it.each(SAMPLE_RELEASES)('do so on %s, through retries and a request that does not fit', async (release) => {
    const hosts = [host('h', { count: 14, disk_gb: 50, memory_mb: 4096 }), host('off', { disabled: true })];
    const steps = [boot('a', { burst: 6 }), boot('m', { count: 40 })];
    const trace = await traceOf({ release, hosts, steps, config: NO_QUOTA });
    expectWhole(trace);
    expect(decisionsOf(trace).at(-1).chosen).toBeNull();
  });

  it('tell the ranking that chose a host from the one for alternates', async () => {
    const trace = await traceOf('multi');
    const [choosing, later] = decisionsOf(trace, 'm-2');
    expect(choosing.chosen).toBe(trace.outcome.servers['m-2'].host);
    expect([later.forAlternates, later.chosen]).toEqual([true, undefined]);
    expect(decisionBehind(trace, trace.events.findIndex(({ chosen }) => chosen) + 1, 'm-2')).toBe(choosing);
  });

  it('say why Placement had no host, and which hosts an earlier round dropped', async () => {
    const trace = await traceOf('mix');
    const [failed] = decisionsOf(trace, 'z');
    expect(failed).toMatchObject({ chosen: null, considered: 0, worker: expect.stringMatching(/^scheduler-/) });
    expect(Object.fromEntries(verdictsIn(trace, failed))).toMatchObject({
      off: { cause: 'is disabled' },
      down: { cause: 'has 2000 DISK_GB left, and 5000 are needed' },
    });
    const second = Object.fromEntries(verdictsIn(trace, decisionsOf(trace, 'm-2')[0]));
    expect(second.down).toEqual({ rejectedBy: 'ComputeFilter', earlier: true });
  });

  it('name the hosts whose claims Placement refused', async () => {
    const trace = await traceOf({ hosts: [host('h', { count: 2, disk_gb: 20 })], steps: [boot('a', { burst: 3 })] });
    const skips = decisionsOf(trace).map(({ chosen, skipped = [] }) => `${skipped.map(({ host }) => host)}>${chosen}`);
    expect(skips.sort()).toEqual(['>h-1', 'h-1,h-2>null', 'h-1>h-2']);
  });

  it('exist where the query fails', async () => {
    const scheduler = { limit_tenants_to_placement_aggregate: true, placement_aggregate_required_for_tenants: true };
    const trace = await traceOf({ hosts: [host('h1')], steps: [boot('a')], config: { scheduler } });
    expectWhole(trace);
    expect(decisionsOf(trace)).toMatchObject([
      { chosen: null, worker: expect.stringMatching(/^scheduler-/), queryFailed: expect.stringMatching(/aggregate/) },
    ]);
  });

  it('stay small on a thousand hosts that all differ', async () => {
    const hosts = Array.from({ length: 1000 }, (_, index) =>
      host(`h${index}`, { memory_mb: index < 400 ? 1000 + index : 9000 + index }),
    );
    const config = { filter_scheduler: { host_subset_size: 500 } };
    const trace = await traceOf({ hosts, config, steps: [boot('a', { burst: 3 })] });
    expectWhole(trace);
    for (const decision of decisionsOf(trace)) expect(JSON.stringify(decision).length).toBeLessThan(6000);
    const verdicts = Object.fromEntries(verdictsIn(trace, decisionsOf(trace)[0]));
    expect(verdicts.h399).toEqual({ cause: 'has too little MEMORY_MB, and 2048 are needed' });
    expect(verdicts.h400.downTo).toBeLessThan(verdicts.h400.weight);
  });

  it('are refused if a group is damaged', async () => {
    const trace = await traceOf('shuf');
    decisionsOf(trace)[0].more[0].hosts = 'h-13';
    expect(() => toTrace(trace, 'run.json')).toThrow(/decisions\.0\.more\.0\.hosts: expected places of hosts/);
  });
});
