import { expect, it } from 'vitest';
import { exhaust } from '../../src/check/exhaust.ts';
import { modelOf } from '../support.ts';

const host = (name) => ({
  name,
  vcpus: 0,
  memory_mb: 8192,
  disk_gb: 200,
  numa: [{ dedicated: 8, shared: 0, memory_mb: 8192 }],
});
const pinned = (vcpus) => ({ vcpus, memory_mb: 1024, root_gb: 10, extra_specs: { 'hw:cpu_policy': 'dedicated' } });
const RESIZE = { resize: 'a', flavor: 'large' };

/** The steps before each move, and the move. */
const MOVES = [
  [[], RESIZE],
  [[RESIZE], { confirm: 'a' }],
  [[RESIZE], { revert: 'a' }],
  [[RESIZE], { delete: 'a' }],
  [[], { migrate: 'a' }],
  [[], { live_migrate: 'a' }],
  [[{ down: 'h1' }], { evacuate: 'a' }],
  [[], { shelve: 'a' }],
  [[{ shelve: 'a' }], { unshelve: 'a' }],
];

const CASES = [
  ...MOVES.flatMap(([before, move]) => ['h1', 'h2'].map((on) => ({ before, move, on, hosts: ['h1', 'h2'] }))),
  ...MOVES.slice(0, 4).map(([before, move]) => ({ before, move, on: 'h1', hosts: ['h1'] })),
];

it.each(CASES)(
  'patched is proved for $move among $hosts, beside an audit and a boot on $on',
  async ({ before, move, on, hosts }) => {
    const boot = (name) => ({ boot: name, flavor: 'small', availability_zone: `nova:${on}` });
    const model = modelOf({
      release: 'patched',
      config: { DEFAULT: { allow_resize_to_same_host: hosts.length === 1 }, scheduler: { workers: 1 } },
      hosts: hosts.map(host),
      flavors: { small: pinned(2), large: pinned(3) },
      servers: hosts.map((name, index) => ({ name: 'ab'[index], flavor: 'small', host: name })),
      faults: { spawn_failures: 1, cleanup_failures: 1 },
      steps: [...before, { parallel: [move, { audit: on }, boot('c')] }, boot('d'), { audit: on }],
    });
    const { exhaustion, witnesses } = await exhaust(model, { memoryMb: Infinity });
    expect([exhaustion.complete, [...witnesses.keys()]]).toEqual([true, []]);
  },
);
