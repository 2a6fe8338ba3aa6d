import { expect, it } from 'vitest';
import { countedOutcomes, outcomeLine, outcomeTables } from '../../src/report/outcome-text.ts';
import { readVectors } from '../vectors/read.ts';

const RACES = [...readVectors('moves-parallel'), ...readVectors('resources-parallel')].map(({ scenario, outcomes }) => [
  scenario.name,
  outcomes.map(({ outcome }) => outcome),
]);

it.each(RACES)('tells apart every outcome that Nova had in %s', (_, outcomes) => {
  const list = countedOutcomes(outcomes.map((outcome) => ({ outcome, count: 1 }))).join('\n');
  const entries = list.replace(/\n in all.*/s, '').split(/\n(?= +1 )/);
  for (const texts of [entries, outcomes.map(outcomeLine), outcomes.map((each) => outcomeTables(each).join('\n'))])
    expect(new Set(texts).size).toBe(outcomes.length);
});

it('shows what differs, however many servers are alike', () => {
  const server = { status: 'ACTIVE', host: 'h1', fault: null, flavor: 'small', migrations: [] };
  const servers = Object.fromEntries(Array.from({ length: 50 }, (_, index) => [`s${index}`, server]));
  const one = { servers, hosts: {}, refused: [] };
  const other = { ...one, servers: { ...servers, s30: { ...server, flavor: 'large' } } };
  const lines = countedOutcomes([one, other].map((outcome) => ({ outcome, count: 1 })));
  expect(lines.slice(0, 3)).toEqual([
    '      1  s30 ACTIVE on h1 as small',
    '      1  s30 ACTIVE on h1 as large',
    ' in all  s0 ACTIVE on h1 as small',
  ]);
  expect(lines.length).toBeLessThan(20);
});

it('tells apart outcomes that differ only in a late pin or in a cell', () => {
  const hosts = { h1: { failed_builds: 0, allocated: { MEMORY_MB: 1024, DISK_GB: 0, PCPU: 8, VGPU: 0 } } };
  const outcomes = [
    { cells: [0], pins: [0, 1, 2, 3, 4, 5, 6, 7] },
    { cells: [0], pins: [0, 1, 2, 3, 4, 5, 6, 9] },
    { cells: [0, 1] },
    { cells: [1, 0] },
  ].map((place) => ({ servers: { a: { status: 'ACTIVE', host: 'h1', fault: null, ...place } }, hosts }));
  expect(outcomes.map(outcomeLine)).toEqual(
    ['cell 0, CPUs 0-7', 'cell 0, CPUs 0-6,9', 'cells 0+1', 'cells 1+0'].map(
      (place) => `a ACTIVE on h1 (${place})  [h1 8 PCPU]`,
    ),
  );
  expect(outcomeTables(outcomes[2])).toEqual([
    'server  status  host  cells  fault',
    'a       ACTIVE  h1    0+1    -',
    '',
    'host  VCPU  MEMORY_MB  DISK_GB  PCPU  VGPU  failed_builds',
    'h1    -     1024       0        8     0     0',
  ]);
});
