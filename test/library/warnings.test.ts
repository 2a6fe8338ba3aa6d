import { describe, expect, it } from 'vitest';
import '../../src/library/vitest.ts';
import { check, explore, simulate, startCloud } from '../../src/library/index.ts';
import { boot, host, SMALL } from '../support.ts';

const SPEC = 'extra spec "hw:pmem=4GB" of flavor "odd" is not modelled';
const OPTION = 'option DEFAULT.reserved_huge_pages is not modelled';
const idle = {
  hosts: [host('h1')],
  flavors: { ...SMALL, odd: { ...SMALL.small, extra_specs: { 'hw:pmem': '4GB' } } },
  latency: { rpc: '0ms', database: '0ms', placement: '0ms', spawn: '0ms', transfer: '0ms' },
};
const ignoring = { ...idle, config: { DEFAULT: { reserved_huge_pages: 'x' } }, steps: [boot('a', { flavor: 'odd' })] };

function listener() {
  const warnings: string[] = [];
  return { warnings, options: { onWarning: (warning: string) => warnings.push(warning) } };
}

describe('what is ignored', () => {
  it("is in a proof's bounds and assumptions", async () => {
    const { warnings, options } = listener();
    const report = await check(ignoring, { ...options, exhaustive: true });
    expect(report.verdict).toBe('proved');
    for (const text of [warnings.join(), report.exhaustive?.bounds, report.assumptions.join()]) {
      expect(text).toContain(SPEC);
      expect(text).toContain(OPTION);
    }
  });

  it('is told once by a matcher', async () => {
    const { warnings, options } = listener();
    await expect(ignoring).toHoldInvariants({ ...options, runs: 5 });
    expect(warnings).toHaveLength(2);
  });

  it('follows a varied release', async () => {
    const { warnings, options } = listener();
    const vary = { release: ['stein', 'zed'] };
    const report = await simulate(
      { ...ignoring, config: {}, release: 'stein' },
      { ...options, vary, runs: 2, jobs: 1 },
    );
    expect(warnings).toEqual([expect.stringContaining(`--vary release=zed: ${SPEC}`)]);
    expect(report.assumptions).toContain(SPEC);
  });

  it('is told when the REPL first uses the flavor', () => {
    const { warnings, options } = listener();
    const explorer = explore(idle, options);
    explorer.boot('a', { flavor: 'small' });
    expect(warnings).toEqual([]);
    explorer.boot('b', { flavor: 'odd' });
    explorer.command('boot c odd');
    expect(warnings).toEqual([expect.stringContaining(SPEC)]);
  });

  it('is told when a live cloud first uses the flavor or the image', async () => {
    const { warnings, options } = listener();
    const cloud = startCloud({ ...idle, moves: true }, options);
    await cloud.boot('a', { flavor: 'small' });
    expect(warnings).toEqual([]);
    await cloud.resize('a', { flavor: 'odd' });
    await cloud.boot({ boot: 'b', flavor: 'odd', image_properties: { hw_tpm_version: '2.0' } });
    await cloud.boot({ boot: 'c', flavor: 'odd', image_properties: { hw_tpm_version: '2.0' } });
    await cloud.stop();
    expect(warnings).toEqual([expect.stringContaining(SPEC), expect.stringContaining('"hw_tpm_version=2.0"')]);
  });
});
