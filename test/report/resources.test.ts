import { expect, it } from 'vitest';
import { check, loadScenario } from '../../src/library/index.ts';
import { settingOf } from '../../src/report/setting.ts';
import { EQUIPPED } from '../fixtures/equipped.ts';
import { boot } from '../support.ts';
import { readVectors } from '../vectors/read.ts';

async function told(name, property) {
  const { scenario } = readVectors('resources-parallel').find((vector) => vector.scenario.name === name);
  return (await check(scenario, { runs: 100, out: null, properties: [property] })).violations[0].explanation;
}

it('says what hosts have and servers need', () => {
  const servers = [{ name: 'd', flavor: 'dev', host: 'h1', volume: true }];
  expect(
    settingOf(loadScenario({ ...EQUIPPED, servers, steps: [boot('g', { flavor: 'gpu', count: 2 })] }))
      .split('; ')
      .slice(0, -1),
  ).toEqual([
    'zed with h1, h2, h3',
    'h1 has 2 cells (4+2 dedicated CPUs, 2+0 pages of 1 GB) and 1 a100 device',
    'h2 has 1 cell (2 dedicated CPUs, 4 shared CPUs), 1 VGPU and the trait CUSTOM_SSD',
    'd needs 2 dedicated CPUs and 1024 MB of 1 GB pages in 1 cell, 1 a100 device, a root volume',
    'g-1, g-2 each need 1 VGPU, the trait CUSTOM_SSD',
    'd already on h1 (cell 0, CPUs 0-1, with 1 GB pages)',
  ]);
});

it.each([
  ['pinned-cell-reschedule', 'CPUs 0-1'],
  ['huge-pages-last-page', '1 page'],
])('tells what the stale read of %s saw, and what overtook it', async (name, taken) => {
  expect(await told(name, 'host-blame')).toMatch(
    new RegExp(
      `sees the cells of h1 all free +<- stale read.*${taken}.* of cell 0 taken +<- changes what.*no room`,
      's',
    ),
  );
});

it('does not end at an empty answer that a second query follows', async () => {
  const story = await told('pinned-last-pcpus', 'guests-accounted');
  expect(story).toMatch(/has no host, so the scheduler asks again\n.*second query.* adds h1\n.*all free/);
  expect(story).not.toContain('no host with room');
});
