// The controller's side of Python plugins. test/real-nova/python.test.ts has them with Nova.

import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { check, loadScenario, outcomes, rank, replay, run } from '../../src/library/index.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const python = fileURLToPath(new URL('fake-python.mjs', import.meta.url));

const cloud = (more = {}) => ({
  name: 'own',
  config: { scheduler: { workers: 1 } },
  hosts: [host('h1'), host('h2')],
  flavors: SMALL,
  steps: [{ parallel: [boot('a'), boot('b')] }],
  ...more,
});
const hostsIn = ({ outcome }) => Object.values<{ host: string }>(outcome.servers).map((server) => server.host);

function having(...classes: string[]) {
  const { folder, write } = sandbox();
  return { plugins: [join(folder, write('own.py', classes.join('\n')))], python };
}

describe('a Python plugin', () => {
  it('filters after the enabled filters, in an order of its own, and weighs by its own bounds', () => {
    const hosts = [0, 4, 8, 8].map((vcpus_used, index) => ({ name: `h${index + 1}`, vcpus_used }));
    const input = { hosts: [...hosts, { name: 'off', disabled: true }], config: { weight_classes: [] } };
    const { weights, rejectedBy } = rank(input, having('Reversed', 'LoadWeigher'));
    expect(Object.entries(weights)).toEqual(Object.entries({ h4: 2, h3: 2, h2: 0, h1: -2 }));
    expect(rejectedBy).toEqual({ off: 'ComputeFilter' });
  });

  it('gets its options in every thread', async () => {
    const report = await outcomes(cloud({ config: { own: { host: 'h1' } } }), {
      ...having('Named'),
      runs: 50,
      jobs: 2,
    });
    expect(report.outcomes.map(hostsIn)).toEqual([['h1', 'h1']]);
  });

  it("sees a project's count only once a host has claimed the server", async () => {
    const options = { ...having('Alone'), exhaustive: true };
    const ends = async (more) =>
      (await outcomes(cloud({ hosts: [host('h1')], ...more }), options)).outcomes.map(hostsIn);
    expect(await ends({ steps: [boot('a'), boot('b')] })).toEqual([['h1', null]]);
    expect(await ends({})).toContainEqual(['h1', 'h1']);
  });

  it.each([
    ['Drawing', /"Drawing" of .*own\.py is not deterministic: it draws random numbers/],
    ['Timed', /changes with the clock/],
    ['FirstWins', /keeps state between calls: a fresh copy/],
    [
      'Raising',
      /raised KeyError: 'rack'\.\nTraceback .*\n {2}File "own\.py"\nIts input:\n {2}host: .*\n {2}host: .*\n {2}request: /,
    ],
    ['Calling', /Service\.get_by_id, which is unsupported/],
    ['Ending', /lost its Python, which ended with status 9/],
  ])('gives no proof if it is %s', async (name, message) => {
    const failure = { name: 'PluginError', message: expect.stringMatching(message) };
    await expect(check(cloud(), { ...having(name), exhaustive: true })).rejects.toMatchObject(failure);
    expect(hostsIn(await run(cloud(), having('Named')))).toEqual(['h2', 'h2']);
  });

  it('is refused with a cause if it, or its Python, cannot be loaded', () => {
    expect(() => loadScenario(cloud(), having('Absent'))).toThrow(/own\.py: .* could not load it: it has no Absent/);
    expect(() => loadScenario(cloud(), having('Named', 'Named'))).toThrow('has a name that is taken already');
    expect(() => loadScenario(cloud(), { ...having('Named'), python: 'zedd' })).toThrow('Did you mean "zed"');
    expect(() => loadScenario(cloud(), { ...having('Named'), python: 'true' })).toThrow(/true: it ended .* --python/);
  });
});

describe('a dotted class', () => {
  const dotted = cloud({ config: { filter_scheduler: { enabled_filters: ['acme.Named'] } } });
  const offered = (enabled_filters) =>
    cloud({ config: { filter_scheduler: { available_filters: 'acme.Named', enabled_filters } } });

  it('is imported only if a Python is named, unless a plugin stands in for it', async () => {
    expect(() => loadScenario(dotted)).toThrow(/filter acme\.Named is not one of Nova's own\. Give --python/);
    expect(hostsIn(await run(dotted, { python }))).toEqual(['h2', 'h2']);
    const plugins = [{ filters: { Named: ({ name }) => name === 'h1' } }];
    expect(hostsIn(await run(dotted, { python, plugins }))).toEqual(['h1', 'h1']);
  });

  it('of available_filters runs only if it is enabled', async () => {
    expect(() => loadScenario(offered(['Named']))).toThrow(/imported only with --python/);
    expect(hostsIn(await run(offered(['Named']), { python }))).toEqual(['h2', 'h2']);
    expect(hostsIn(await run(offered([]), { python }))).toContain('h1');
  });

  it('is not imported by a trace unasked, nor is a file', async () => {
    const trace = join(sandbox().folder, 'trace.json');
    await run(dotted, { python, trace });
    await expect(replay(trace)).rejects.toThrow(
      /Python classes \(acme\.Named\)\. Opening a trace runs no code unasked/,
    );
    await expect(replay(trace, { nova: 'zed' })).rejects.toThrow('runs no code unasked');
    await expect(replay(trace, { plugins: [] })).rejects.toThrow('Give --python');
    expect((await replay(trace, { python })).status).toBe('reproduced');
    await run(cloud(), { ...having('Named'), trace });
    await expect(replay(trace, { python })).rejects.toThrow('runs no code unasked');
  });
});

it('exits with 3 on an exception, and merges no shards that ran other classes', () => {
  const { write, novarace } = sandbox();
  write('s.json', cloud({ plugins: [write('own.py', 'Raising')] }));
  expect(novarace('check', 's.json', '--python', python)).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('Traceback'),
  });
  for (const [index, name] of ['Named', 'Reversed'].entries()) {
    write('own.py', name);
    const flags = ['--python', python, '--runs', '4', '--shard', `${index + 1}/2`, '--json'];
    write(`${index}.json`, novarace('outcomes', 's.json', ...flags).stdout);
  }
  expect(novarace('merge', '0.json', '1.json')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('plugins'),
  });
});
