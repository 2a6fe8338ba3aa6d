import { describe, expect, it } from 'vitest';
import { idleCells } from '../../src/resources/cells.ts';
import { fitCells } from '../../src/resources/fit.ts';
import { guestCellsOf } from '../../src/resources/guest-cells.ts';
import { readVectors } from '../vectors/read.ts';

const ZED = { order: 'spread', settlesEarly: true, confusesCells: true, pinnedNeedsFreePages: false };

function fit(cells, guest, limits, rules) {
  const used = idleCells(cells).map((idle, index) => ({ ...idle, ...cells[index].used }));
  const fitted = fitCells(cells, used, guest, limits, { ...ZED, ...rules });
  return fitted?.map(({ cell, pins, page_kb }) => ({ cell, pins, page_kb })) ?? null;
}

function answerTo({ cells, flavor, limits }) {
  const guest = guestCellsOf(flavor, {});
  if (guest?.error) return guest;
  if (!guest) return { guest: null, spread: null, pack: null };
  return {
    guest: guest.map(({ dedicated, shared, memory_mb }) => ({ dedicated, shared, memory_mb })),
    spread: fit(cells, guest, limits, { order: 'spread' }),
    pack: fit(cells, guest, limits, { order: 'pack' }),
  };
}

it('fits as real Nova did', () => {
  const vectors = readVectors('resources-fit');
  expect(vectors).toHaveLength(400);
  for (const { id, input, expected } of vectors) expect(answerTo(input), id).toEqual(expected);
});

describe('the fixes of a fit', () => {
  const pinned = (vcpus, memory_mb, specs) =>
    guestCellsOf({ vcpus, memory_mb, extra_specs: { 'hw:cpu_policy': 'dedicated', ...specs } }, {});

  it('finds smaller pages after a cell with larger ones has failed', () => {
    const cells = [
      { dedicated: 1, shared: 0, memory_mb: 4096, pages_1g: 2 },
      { dedicated: 2, shared: 0, memory_mb: 4096, pages_2m: 1024 },
    ];
    const guest = pinned(2, 1024, { 'hw:mem_page_size': 'large' });
    expect(fit(cells, guest, null, { order: 'pack' })).toBeNull();
    expect(fit(cells, guest, null, { order: 'pack', settlesEarly: false })).toEqual([
      { cell: 1, pins: [1, 2], page_kb: 2048 },
    ]);
  });

  it('places unequal guest cells that Nova confuses', () => {
    const cells = [1, 2, 1].map((dedicated) => ({ dedicated, shared: 0, memory_mb: 4096 }));
    const guest = pinned(3, 1024, {
      'hw:numa_nodes': '2',
      'hw:numa_cpus.0': '0',
      'hw:numa_cpus.1': '1-2',
      'hw:numa_mem.0': '512',
      'hw:numa_mem.1': '512',
    });
    expect(fit(cells, guest, null, {})).toBeNull();
    expect(fit(cells, guest, null, { confusesCells: false }).map(({ pins }) => pins)).toEqual([[0], [1, 2]]);
  });

  it('gives up on a large host without trying every assignment', () => {
    const cells = Array.from({ length: 16 }, (_, index) => ({
      dedicated: index < 5 ? 2 : 1,
      shared: 0,
      memory_mb: 4096,
    }));
    expect(fit(cells, pinned(16, 8192, { 'hw:numa_nodes': '8' }), null, {})).toBeNull();
  });
});
