import { describe, expect, it } from 'vitest';
import { renderView } from '../../src/viewer/formats.ts';
import { host, SMALL } from '../support.ts';
import { drains, statementsOf, traceFor, unshrunk } from './traces.ts';

const testOf = (trace) => renderView(trace, 'nova-test', 'race.json');
const violates = (property) => (trace) => trace.violations[0]?.property === property;
const exported = (name, property) => testOf(unshrunk(name, violates(property), { properties: [property] }));

describe('a test with moves', () => {
  it.each([
    ['resize-onto-broken-host', 'guests-accounted', "self.assertIn('a', self.unaccounted_guests('h1'))"],
    ['delete-on-dead-host', 'single-guest', "self.assertIn('a', self.stray_guests('h1'))"],
    ['delete-stuck-on-dead-source', 'no-stuck-build', "self.assertNotEqual(None, self.task('a'))"],
    ['failed-live-cleanup-leaks', 'no-leaked-allocation', "self.assertIn('h1', self.leaked_by_migrations('a'))"],
    ['failed-live-cleanup-keeps-source', 'guest-survives', "self.assertTrue(self.lacks_guest('a'))"],
    ['refused-move-ends-in-error', 'refusal-harmless', "self.assertEqual('ERROR', self.status('b'))"],
  ])('needs no hold for %s, and asserts its %s', (name, property, assertion) => {
    const source = exported(name, property);
    expect(statementsOf(source).at(-1)).toBe(assertion);
    expect(source).not.toMatch(/class Hold|separate_locks/);
  });

  it('has only the helpers that it calls', () => {
    const source = exported('parallel-resizes-pass-quota', 'quota');
    expect(statementsOf(source).filter((line) => line.includes('self.hold_'))).toHaveLength(1);
    expect(statementsOf(source)).toContain("self.act('a', {'resize': {'flavorRef': self.flavors['large']}})");
    expect(statementsOf(source).at(-1)).toMatch(/^self.assertGreater\(self.quota_used\('vcpus', 'a', 'b'\), \d+\)$/);
    expect(source.split('\n').filter((line) => line.length > 79)).toEqual([]);
    const helpers = /class RaceTestCase[\s\S]*class Test/.exec(source)[0].match(/(?<=^ {4}def )\w+/gm);
    expect(helpers.filter((name) => name !== 'setUp' && !source.includes(`self.${name}`))).toEqual([]);
    expect(source).not.toMatch(/live_migration|allow_outages/);
  });

  it('audits a host between two saves of an unshelve', () => {
    const statements = statementsOf(exported('unshelve-meets-audit', 'usage-tracked'));
    expect(statements.map((line) => /(\w+)\(/.exec(line)[1]).join(' ')).toMatch(
      /^act hold_\w+ act audit release assertGreater$/,
    );
    expect(statements.at(-1)).toBe("self.assertGreater(1, self.tracked('h1', 'vcpus_used'))");
  });

  it('writes a drain as the moves that it made', () => {
    const trace = unshrunk(drains('migrate', 2), violates('anti-affinity'), { properties: ['anti-affinity'] });
    const source = testOf(trace);
    expect(source).toContain('the drain of h1 finds a, c there');
    expect(
      statementsOf(source)
        .filter((line) => line.startsWith('self.act('))
        .sort(),
    ).toEqual(["self.act('a', {'migrate': None})", "self.act('b', {'migrate': None})"]);
  });

  it('takes a host down', () => {
    expect(statementsOf(exported('evacuated-server-moves-on', 'no-leaked-allocation')).slice(0, 3)).toEqual([
      "self.take_down('h1')",
      "self.act('a', {'evacuate': {}})",
      "self.act('a', {'migrate': None})",
    ]);
  });

  it('is refused if a host must restart with work in hand', () => {
    const scenario = {
      hosts: [host('h1'), host('h2')],
      flavors: SMALL,
      servers: [{ name: 'a', flavor: 'small', host: 'h1' }],
      steps: [{ parallel: [{ migrate: 'a' }, { restart: 'h2' }] }],
    };
    const isCutShort = ({ violations }) => violations.some(({ message }) => message.includes('resize_finish'));
    const trace = unshrunk(scenario, isCutShort, { properties: ['no-stuck-build'] });
    expect(() => testOf(trace)).toThrow('"h2" starts again with work in hand');
  });
});

it.each([
  ['disk-setup-overwrites-delete', 'guests-accounted', "task_state='block_device_mapping'"],
  ['burial-left-in-build', 'no-stuck-build', "server='m-1', vm_state='error'"],
])('holds %s at a save', async (name, property, selection) => {
  const statements = statementsOf(testOf(await traceFor(name, property, { runs: 3000 })));
  expect(statements.find((line) => line.includes("objects.Instance, 'save'"))).toContain(selection);
});
