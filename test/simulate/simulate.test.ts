import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { run, simulate } from '../../src/library/functions.ts';
import { simulationPage } from '../../src/simulate/page.ts';
import { notesOf, simulationCsv } from '../../src/simulate/tables.ts';
import { parseAxis } from '../../src/simulate/variants.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const RETRIES = 'group-burst-out-of-retries';

describe('simulate', () => {
  it('shows that a group burst runs out of retries, and the remedy', async () => {
    const { cells, comparison } = await simulate(RETRIES, { runs: 20, vary: { 'scheduler.max_attempts': [3, 10] } });
    const [few, many] = cells;
    expect(few).toMatchObject({
      runs: 20,
      servers: 80,
      active: 80 - few.error,
      failures: { MaxRetriesExceeded: few.error },
    });
    expect(few.failure_rate.low).toBeGreaterThan(many.failure_rate.high);
    expect(comparison).toMatchObject({ best: { 'scheduler.max_attempts': 10 }, beyond_noise: true });
  });

  it('shows that a soft policy needs slower arrivals, not a larger multiplier', async () => {
    const vary = { 'filter_scheduler.soft_anti_affinity_weight_multiplier': [1, 100], rate: [1000, 0.1] };
    const { comparison } = await simulate('soft-anti-affinity-burst', { runs: 15, vary });
    expect(comparison.summary).toContain('each other: rate=0.1 (any soft_anti_affinity_weight_multiplier).');
  });

  it('varies the release, latencies and quirks', async () => {
    const vary = Object.fromEntries(
      ['release=mitaka,2026.1', 'latency.spawn=1s,100s', 'quirks.error_servers=count,ignore'].map(parseAxis),
    );
    const { cells } = await simulate(RETRIES, { runs: 2, vary });
    expect(cells.at(-1).vary).toEqual({ release: '2026.1', 'latency.spawn': '100s', 'quirks.error_servers': 'ignore' });
    const slow = cells.map((cell) => cell.median_seconds_to_active.value > 50);
    expect(slow).toEqual([false, false, true, true, false, false, true, true]);
  });

  it('keeps a violation at the start apart from those that the requests cause', async () => {
    const report = await simulate(
      {
        hosts: [host('h1'), host('h2'), host('h3')],
        flavors: SMALL,
        groups: { db: { policy: 'anti-affinity' }, web: { policy: 'anti-affinity' } },
        servers: ['x', 'y'].map((name) => ({ name, flavor: 'small', host: 'h1', group: 'db' })),
        steps: [boot('a', { group: 'web', burst: 2 })],
      },
      {
        runs: 5,
        vary: { 'workarounds.disable_group_policy_check_upcall': [false, true], cpu_allocation_ratio: [4, 0.2] },
      },
    );
    expect(report.cells[0].violations).toEqual({});
    expect(report.cells[2].violations['anti-affinity']).toBeGreaterThan(0);
    const notes = notesOf(report).join('\n');
    expect(notes).toContain('anti-affinity is violated before any request: x, y are ACTIVE on h1');
    expect(notes).toMatch(/capacity is violated before any request: with cpu_allocation_ratio=0.2 .* hides any later/);
  });

  it("counts a host's leaked allocations as used", async () => {
    const hosts = [host('h1', { leaked: { DISK_GB: 170 } })];
    const scenario = { hosts, flavors: SMALL, steps: [boot('a', { burst: 2 })] };
    expect((await simulate(scenario, { runs: 2 })).cells[0]).toMatchObject({ active: 2, failures: { NoValidHost: 2 } });
    expect((await run(scenario)).outcome.hosts.h1.allocated).toEqual({ VCPU: 1, MEMORY_MB: 2048, DISK_GB: 190 });
  });

  it('draws no bars for a figure that reads as zero in every setting', async () => {
    const plain = await simulate(RETRIES, { runs: 1 });
    const pageWith = (value) =>
      simulationPage({
        ...plain,
        cells: plain.cells.map((cell) => ({ ...cell, conflicts_per_claim: { value, low: null, high: null } })),
      });
    expect(pageWith(0.001)).not.toContain('<figcaption>conflicts');
    expect(pageWith(0.01)).toContain('<figcaption>conflicts');
  });

  it('keeps names as text in the page and the CSV', async () => {
    const hostile = '=1+1,"<script>alert(1)</script>\n';
    const plain = await simulate(RETRIES, { runs: 1, vary: { rate: [1, 2] } });
    const cells = plain.cells.map((cell) => ({ ...cell, vary: { [hostile]: hostile }, failures: { [hostile]: 1 } }));
    const report = { ...plain, scenario: hostile, assumptions: hostile, cells };
    expect(simulationPage(report)).not.toMatch(/<script|https?:|src=|href=/);
    expect(parse(simulationCsv(report)).map(([first]) => first)).toEqual(Array(3).fill(`'${hostile}`));
  });

  it.each([
    [{ vary: { 'scheduler.max_atempts': [1] } }, 'Did you mean "max_attempts"?'],
    [{ vary: { 'quirks.none': [true] } }, '--vary quirks.none=true: unknown quirk'],
    [{ vary: { 'latency.rpc': [5] } }, 'a duration with its unit'],
    [{ vary: { rate: [0] } }, 'a positive number'],
    [{ vary: { rate: [1, 1] } }, 'give each value once'],
    [{ crashes: ['h1@3s'] }, 'unknown host "h1"'],
    [{ crashes: ['h-1'] }, 'such as h1@30s'],
  ])('refuses %j', async (options, message) => {
    await expect(simulate(RETRIES, options)).rejects.toThrow(message);
  });

  it('gives the same result in threads and in shards, and overwrites only its own files', () => {
    const { novarace, write, folder } = sandbox();
    const args = ['simulate', RETRIES, '--runs', '11', '--vary', 'rate=1/s,50', '--crash', 'h-1@2s', '--json'];
    const whole = novarace(...args, '--jobs', '2', '--html', 'whole.html').stdout;
    const shards = [2, 1].map((index) => write(`${index}.json`, novarace(...args, '--shard', `${index}/2`).stdout));
    const merged = novarace('merge', ...shards, '--json', '--csv', write('notes.csv', 'mine'), '--html', 'page.html');
    expect(JSON.parse(whole).cells).toMatchObject([{ vary: { rate: 1 }, runs: 11 }, { vary: { rate: 50 } }]);
    expect(merged.stdout).toBe(whole);
    const read = (name) => readFileSync(join(folder, name), 'utf8');
    expect(read('page.html')).toBe(read('whole.html'));
    expect(merged.status).toBe(2);
    expect(read('notes.csv')).toBe('mine');
  });
});
