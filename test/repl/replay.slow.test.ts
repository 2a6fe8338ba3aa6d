import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { explore, replay } from '../../src/library/index.ts';
import { boot, host, SAMPLE_RELEASES, SMALL, sandbox } from '../support.ts';

const server = fc.constantFrom('a', 'b', 'c', '__proto__', 'late');
const node = fc.constantFrom('h1', 'h2', 'h9');
const actor = fc.oneof(server, node, fc.constantFrom('scheduler', 'conductor', 'database'));
const branch = fc.constantFrom('main', 'x', 'y');
const upTo = (max) => fc.integer({ min: 0, max });
const line = (name, ...args) => fc.tuple(...args).map((words) => [name, ...words].join(' '));
const often = (weight, arbitrary) => ({ weight, arbitrary });

const command = fc.oneof(
  often(4, line('step', upTo(4))),
  often(5, line('until', fc.constantFrom('chooses', 'claims', 'reaches h1', 'rest', 'a ACTIVE', 'violation', 'lock'))),
  often(3, line('boot', server, fc.constantFrom('', 'g', 'burst=2', 'count=2', 'huge'))),
  often(2, line('drop', upTo(2))),
  often(2, fc.constantFrom('run', 'step', 'release', 'shrink')),
  often(2, line('delete', server)),
  often(2, line('restart', actor)),
  line(fc.constantFrom('migrate', 'live_migrate', 'confirm', 'shelve', 'evacuate'), server),
  often(2, line('next', server)),
  often(
    2,
    line(
      'set',
      fc.constantFrom(
        'release=mitaka',
        'release=zed',
        'scheduler.workers=1',
        'quota.cores=1',
        'faults.timeouts=0',
        'x=1',
      ),
    ),
  ),
  line('quirk', fc.constantFrom('late_check_counts_as_failed_build=true', 'error_servers=ignore', 'error_servers=1')),
  line(fc.constantFrom('down', 'up'), node),
  ...['audit', 'break', 'repair'].map((name) => line(name, node)),
  ...['back', 'forward', 'goto'].map((name) => line(name, upTo(30))),
  ...['hold', 'release', 'show', 'why'].map((name) => line(name, actor)),
  ...['fork', 'switch', 'diff'].map((name) => line(name, branch)),
  fc.constantFrom('pending', 'servers', 'hosts', 'log', 'load missing.json', 'find host-blam', 'stpe', '"'),
);

const cloud = fc.record({
  release: fc.constantFrom(...SAMPLE_RELEASES),
  faults: fc.constantFrom({}, { spawn_failures: 1, timeouts: 1 }, { audits: 1, restarts: 1 }),
  steps: fc.constantFrom([], [{ parallel: [boot('a', { group: 'g' }), boot('b', { group: 'g' })] }, boot('late')]),
});

const open = (settings) =>
  explore(
    {
      hosts: [host('h1'), host('h2', { vcpus: 4 })],
      flavors: SMALL,
      groups: { g: { policy: 'affinity' } },
      ...settings,
    },
    { onWarning() {} },
  );

function stateOf(explorer) {
  const { position, outcome, violations } = explorer;
  const pending = explorer.pending().text.replaceAll(' (held)', '');
  return { position, outcome, violations, pending, hosts: explorer.hosts().text, log: explorer.log(true).text };
}

/** What a refused command must leave alone: more than a saved trace holds. */
const memoryOf = ({ branch, lines, holds }) => [branch, ...holds.names, ...lines.names.map((name) => lines.get(name))];

function isRefused(explorer, typed) {
  const before = memoryOf(explorer);
  try {
    explorer.command(typed);
    return false;
  } catch (error) {
    if (error.name !== 'InputError') throw error;
    const after = memoryOf(explorer);
    expect(after.length === before.length && after.every((part, at) => part === before[at]), typed).toBe(true);
    return true;
  }
}

it('gives the same state when any commands are saved and replayed, and a refused one changes nothing', async () => {
  const file = join(sandbox().folder, 'saved.json');
  const seen = { refused: 0, done: 0, violated: 0 };
  const property = fc.asyncProperty(
    cloud,
    fc.array(command, { maxLength: 25, size: 'max' }),
    async (settings, lines) => {
      const explorer = open(settings);
      for (const typed of lines) seen[isRefused(explorer, typed) ? 'refused' : 'done']++;
      const state = stateOf(explorer);
      seen.violated += Math.sign(state.violations.length);
      explorer.save(file);

      const other = explore();
      other.load(file);
      expect(stateOf(other)).toEqual(state);
      const { status, first_difference, outcome, violations } = await replay(file, { onWarning() {} });
      expect({ status, first_difference }).toEqual({ status: 'reproduced', first_difference: null });
      expect({ outcome, violations }).toEqual({ outcome: state.outcome, violations: state.violations });
    },
  );
  const stranded = ['boot a', 'until gets its row', 'restart conductor', 'run', 'set scheduler.workers=1'];
  await fc.assert(property, { seed: 1, numRuns: 50, examples: [[{}, stranded]] });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(0);
});

it('goes back over a delete that has split the saves of a build, and forward again', () => {
  const explorer = open({ steps: [{ boot: 'a', flavor: 'small' }] });
  explorer.until('driver spawns a');
  const before = stateOf(explorer);
  explorer.delete('a');
  const after = stateOf(explorer);
  expect(after.log).toContain('"begin mapping"');
  explorer.command('back');
  expect(stateOf(explorer)).toEqual(before);
  explorer.command('forward');
  expect(stateOf(explorer)).toEqual(after);
});
