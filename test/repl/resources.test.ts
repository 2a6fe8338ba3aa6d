import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { explore } from '../../src/library/index.ts';
import { equippedWith } from '../fixtures/equipped.ts';
import { boot, host, SMALL } from '../support.ts';

/** Each request runs to its end. */
function after(source, ...requests) {
  const cloud = explore(source);
  for (const line of requests) {
    cloud.command(line);
    cloud.until('rest');
  }
  return cloud;
}

it('boots from a volume and with a least count, and shows cells, devices, classes and traits', () => {
  const cloud = after(
    equippedWith({ quota: { instances: 3 } }),
    'boot d dev volume=true',
    'boot g gpu',
    'boot w small count=3 min_count=1',
  );
  expect(cloud.outcome.hosts.h1.allocated).toEqual({ MEMORY_MB: 1024, DISK_GB: 0, PCPU: 2 });
  expect(cloud.servers().text).toMatch(/host +cells +pins .*\nd +ACTIVE +- +h1 +0 +0-1 .*w-2 +NOT_CREATED/s);
  expect(cloud.why('w-3').text).toContain('the API leaves out w-2, w-3');
  const { text } = cloud.hosts();
  expect(text).toMatch(/^h1 +0 +dedicated CPUs +0-3 +d on 0-1 +0-1 +0-1$/m);
  expect(text).toMatch(/^h1 +0 +1 GB pages +2 +1 +1 +1$/m);
  expect(text).toMatch(/^h1 +- +a100 devices +1 +1 +1 +1$/m);
  expect(text).toMatch(/^h2 +0 of 2 PCPU, 1 of 1 VGPU +CUSTOM_SSD$/m);
  expect(cloud.show('h2').text).toMatch(/^h2 +0 +shared CPUs +4 /m);
  expect(cloud.command('delete d').text + cloud.run().text).toContain('host h1: 2 PCPU, 1024 MB -> 0 MB');
});

it("shows the tracker's view beside the guests, and CPUs that are pinned twice", () => {
  const cloud = explore(fileURLToPath(new URL('../formats/2/cells/check.json', import.meta.url)));
  expect(cloud.hosts().text).toMatch(
    /^h1 +0 +dedicated CPUs +0-3 +a on 0-1, b on 0-1 \(PINNED TWICE: 0-1\) +0-1 +0-1$/m,
  );
  expect(cloud.hosts().text).toMatch(/^h1 +0 +MB +4096 +2048 +1024 +1024$/m);
});

describe('why', () => {
  const causesFor = (cloud, server) =>
    [...cloud.why(server).text.matchAll(/Placement leaves out (.*)/g)].map(([, cause]) => cause);

  it('names a trait and a class that is full, even if no host is left', () => {
    expect(causesFor(after(equippedWith({}), 'boot a gpu', 'boot b gpu'), 'b')).toEqual([
      'h1, which lacks the trait CUSTOM_SSD',
      'h2, which has 0 VGPU left, and 1 is needed',
      'h3, which lacks the trait CUSTOM_SSD',
    ]);
  });

  it('names only the hosts that both queries leave out', () => {
    const cloud = after(equippedWith({}), 'disable h2', ...['a', 'b', 'c', 'd'].map((name) => `boot ${name} pin`));
    expect(causesFor(cloud, 'd')).toEqual([
      'h1, which has 0 PCPU left, and 2 are needed; for the second query it has no VCPU',
      'h2, which is disabled',
    ]);
    expect(cloud.why('d').text).toMatch(
      /first answer for d has no host, so the scheduler asks again\n.*second query.* adds h3/,
    );
  });

  it.each([
    [false, 'comes after the first 1 (max_placement_results)'],
    [true, 'is not in the random draw'],
  ])('names the limit, with randomize_allocation_candidates=%s', (isRandom, cause) => {
    const config = {
      scheduler: { max_placement_results: 1 },
      placement: { randomize_allocation_candidates: isRandom },
    };
    const cloud = after(equippedWith(config), 'boot a small count=2');
    const other = cloud.outcome.servers['a-2'].host === 'h2' ? 'h3' : 'h2';
    expect(new Set(causesFor(cloud, 'a-2'))).toEqual(new Set(['h1, which has no VCPU', `${other}, which ${cause}`]));
  });

  it('does so in a plain scenario too, whose trace gains no key for cells or devices', () => {
    const cloud = explore({ hosts: [host('h1', { disk_gb: 10 }), host('h2')], flavors: SMALL, steps: [boot('a')] });
    cloud.run();
    expect(causesFor(cloud, 'a')).toEqual(['h1, which has 10 DISK_GB left, and 20 are needed']);
    expect(JSON.stringify(cloud.trace())).not.toMatch(/"cells"|"devices"/);
  });
});
