import { expect, it } from 'vitest';
import { exhaust } from '../../src/check/exhaust.ts';
import { host, modelOf } from '../support.ts';

const both = (verb, keys = {}) => ({ parallel: ['a', 'b'].map((server) => ({ [verb]: server, ...keys })) });
const MIGRATED = [
  { migrate: 'a', host: 'h3' },
  { migrate: 'b', host: 'h4' },
];

// The catalogue has two cold migrations, live migrations, evacuations and unshelves, each proved on patched there.
it.each([
  ['resizes', [both('resize', { flavor: 'large' })]],
  ['confirms', [...MIGRATED, both('confirm')]],
  ['reverts', [...MIGRATED, both('revert')]],
  ['shelves', [both('shelve')]],
])('two parallel %s of an anti-affinity group are proved on patched', async (_, steps) => {
  const model = modelOf({
    release: 'patched',
    hosts: [host('h1'), host('h2'), host('h3'), ...(steps.length > 1 ? [host('h4')] : [])],
    flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }, large: { vcpus: 2, memory_mb: 4096, root_gb: 20 } },
    groups: { g: { policy: 'anti-affinity' } },
    servers: ['a', 'b'].map((name, index) => ({ name, flavor: 'small', host: `h${index + 1}`, group: 'g' })),
    steps,
  });
  const { exhaustion, witnesses, tally } = await exhaust(model, { memoryMb: Infinity });
  expect(exhaustion.complete).toBe(true);
  expect([...witnesses.keys()]).toEqual([]);
  expect([...tally.outcomes.keys()].map((text) => JSON.parse(text).refused)).toEqual(
    Array(tally.outcomes.size).fill([]),
  );
});

it('takes what an audit counted for an earlier move as no count of a later arrival', async () => {
  const { exhaustion, witnesses } = await exhaust(
    modelOf({
      release: 'patched',
      config: { DEFAULT: { allow_resize_to_same_host: true }, scheduler: { workers: 1 } },
      hosts: [host('h1'), host('h2')],
      flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }, large: { vcpus: 2, memory_mb: 4096, root_gb: 20 } },
      servers: [{ name: 'a', flavor: 'small', host: 'h1' }],
      steps: [
        { parallel: [{ live_migrate: 'a' }, { resize: 'a', flavor: 'large' }] },
        { confirm: 'a' },
        { live_migrate: 'a' },
      ],
    }),
    { memoryMb: Infinity },
  );
  expect(exhaustion.complete).toBe(true);
  expect([...witnesses.keys()]).toEqual([]);
});
