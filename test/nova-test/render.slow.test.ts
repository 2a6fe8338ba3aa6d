import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { readTrace, traceText } from '../../src/trace/file.ts';
import { renderView } from '../../src/viewer/formats.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';
import { everySetting, statementsOf, traceFor, unshrunk } from './traces.ts';

const stored = (name) => fileURLToPath(new URL(`../formats/1/${name}`, import.meta.url));
const LATE_CHECK = stored('corpus/late-check-blame.host-blame.409095.json');

const testOf = (trace) => renderView(trace, 'nova-test', 'race.json');
const violates = (property) => (trace) => trace.violations[0]?.property === property;

describe('a test for Nova', () => {
  it('holds a boot after its check, and asserts that the deleted server is back', async () => {
    const source = testOf(await traceFor('deleted-server-returns', 'stays-deleted'));
    expect(statementsOf(source)).toEqual([
      "held_b = self.hold_after(objects.BuildRequest, 'get_by_instance_uuid', server='b')",
      "self.boot('b', 'small')",
      expect.stringMatching(/^self\.(boot\('a'|delete\('b')/),
      expect.stringMatching(/^self\.(boot\('a'|delete\('b')/),
      'held_b.release()',
      "self.assertNotEqual('DELETED', self.status('b'))",
    ]);
    expect(source).toContain('# - b goes to ERROR with TooManyInstances');
    expect(source.replace(/\n +#/g, '')).toMatch(/FIXME: b was deleted.* turn assertNotEqual into assertEqual\./);
    expect(source).not.toContain('patched');
  });

  it.each([
    ['split-affinity-group', 'affinity', 2],
    ['member-quota-race', 'quota', 1],
    ['policy-failure-leak', 'no-leaked-allocation', 0],
  ])('reduces a run of %s, whose violation of %s needs %i holds', (name, property, holds) => {
    const source = testOf(unshrunk(name, violates(property)));
    expect(statementsOf(source).filter((line) => line.includes('self.hold_'))).toHaveLength(holds);
    expect(source.includes('class Hold')).toBe(holds > 0);
  });

  it('is written from a trace of format 1, and says that Zed lacks its defect', () => {
    const source = testOf(readTrace(LATE_CHECK));
    expect(source).not.toContain('warm_schedulers');
    expect(source.replaceAll('\n', ' ')).toMatch(/needs a Nova in which a failed late check .* not so in zed/);
    expect(statementsOf(source).at(-1)).toBe("self.assertGreater(self.failed_builds('h1'), 0)");
  });

  it('asserts an advisory where no invariant broke', () => {
    const trace = unshrunk('anti-affinity-2-on-2', ({ outcome }) => outcome.servers.a.status === 'ERROR');
    expect(trace.violations).toEqual([]);
    expect(statementsOf(testOf(trace)).at(-1)).toMatch(/^self.assertEqual\('ERROR', self.status\('[ab]'\)\)$/);
  });

  it('injects the spawn failure that the search did', () => {
    const scenario = { hosts: [host('h1')], flavors: SMALL, steps: [boot('a')], faults: { spawn_failures: 1 } };
    expect(statementsOf(testOf(unshrunk(scenario, violates('fault-names-cause'))))).toEqual([
      "self.set_spawn('h1', 'fail', server='a')",
      "self.boot('a', 'small')",
      "self.assertNotIn(str(SpawnError()), self.fault('a'))",
    ]);
  });

  it('keeps odd names as text, in 79 columns of ASCII, and defines what it uses', () => {
    const source = testOf(everySetting());
    expect(source.split('\n').filter((line) => !/^([ -~]{0,78}[!-~])?$/.test(line))).toEqual([]);
    expect(source.replace(/'\n +'/g, '')).toContain(String.raw`'a\'); """ \\ \u65e5\u672c ${'x'.repeat(70)}'`);
    expect(source).toContain(String.raw`self.prefer('h\'1 \u00e9')`);
    expect(source).toContain('class TestEverySetting(');
    const called = new Set(source.match(/(?<=self\.)\w+(?=\()/g));
    const inherited = ['assertEqual', 'assertGreater', 'flags', 'start_service', 'stub_out', 'useFixture'];
    expect([...called].filter((name) => !source.includes(`def ${name}(`)).sort()).toEqual(inherited);
  });
});

describe('a trace that no test can express', () => {
  const cloud = { hosts: [host('h1', { spawn: 'fail' })], flavors: SMALL, steps: [boot('a')] };
  const anyRun = (more) => () => unshrunk({ ...cloud, ...more }, () => true);
  const injecting = (kind) => () =>
    unshrunk({ ...cloud, faults: { [kind]: 1 } }, ({ choices }) => choices.some(({ fault }) => fault === kind));
  const withHost = (more) => anyRun({ hosts: [...cloud.hosts, host('h2', more)] });
  const overfull = { hosts: [host('h1', { leaked: { VCPU: 1000 } })] };

  it.each([
    ['mitaka, has no Placement', anyRun({ release: 'mitaka' })],
    ['pike, has no alternate hosts', anyRun({ release: 'pike' })],
    ['made with plugins', () => readTrace(stored('run.json'))],
    ['violates no property', anyRun({ hosts: [host('h1')] })],
    ['violates capacity before the first request', anyRun(overfull)],
    ['"lost_messages"', injecting('lost_messages')],
    ['"timeouts"', injecting('timeouts')],
    ['cannot restart the host "h1"', anyRun({ steps: [boot('a'), { restart: 'h1' }] })],
    ['host "h2" is down', withHost({ up: false })],
    ['differ in reserved_host_cpus', withHost({ reserved_host_cpus: 1 })],
    ['it has 31 hosts', withHost({ count: 30 })],
    ['refuses "a🙂" as the name', anyRun({ steps: [boot('a🙂')] })],
    ['the project "é"', anyRun({ steps: [boot('a', { project_id: 'é' })] })],
    ['no longer violates', () => ({ ...anyRun({})(), scenario: anyRun({ hosts: [host('h1')] })().scenario })],
  ])('is refused: %s', (cause, make) => {
    const trace = make();
    expect(() => testOf(trace)).toThrow(InputError);
    expect(() => testOf(trace)).toThrow(/^race\.json: this trace cannot be written as a Nova test: /);
    expect(() => testOf(trace)).toThrow(cause);
  });
});

it('is written to a .py file, over an earlier export but over nothing else', () => {
  const { folder, novarace, write } = sandbox();
  write('test_race.py', testOf(unshrunk('policy-failure-leak', () => true)));
  expect(novarace('view', LATE_CHECK, '-o', 'test_race.py').status).toBe(0);
  expect(readFileSync(join(folder, 'test_race.py'), 'utf8')).toBe(testOf(readTrace(LATE_CHECK)));

  expect(novarace('view', LATE_CHECK, '-o', write('mine.py', '"""Mine."""\n')).status).toBe(2);
  const old = write('old.json', traceText(unshrunk('masked-fault', () => true)));
  expect(novarace('view', old, '-o', 'test_race.py')).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('old.json: this trace cannot be written'),
  });
  expect(readFileSync(join(folder, 'test_race.py'), 'utf8')).toContain('class TestLateCheckBlame');
});
