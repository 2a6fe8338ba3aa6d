import { describe, expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { measure } from '../../src/simulate/cells.ts';
import { compare } from '../../src/simulate/comparison.ts';
import { groupText, settingText } from '../../src/simulate/settings.ts';

const runsOf = (length, draw = () => ({})) =>
  Array.from({ length }, (_, run) => ({
    run,
    servers: 4,
    active: 4,
    error: 0,
    failures: [],
    conflicts: 0,
    claims: 4,
    reschedules: 0,
    violated: [],
    activations: 1,
    secondsToActive: [10],
    unevenness: 0.1,
    ...draw(),
  }));

/** The servers of a run fail together, which an interval over single servers would miss. */
const noisy = (random, risk) => () => ({
  failures: random.chance(risk) ? [['NoValidHost', 4]] : [],
  violated: random.chance(0.3) ? ['soft-policy-honoured'] : [],
  reschedules: random.below(5),
  secondsToActive: [10 * random.logNormal()],
  unevenness: random.fraction() / 5,
});

describe('confidence intervals', () => {
  it('cover the truth about 95% of the time', () => {
    const random = new Random(1, 0);
    const cells = Array.from({ length: 200 }, () => measure({}, runsOf(20, noisy(random, 0.1))).cell);
    const truths = {
      failure_rate: 0.1,
      soft_policy_violation_rate: 0.3,
      reschedules_per_server: 0.5,
      median_seconds_to_active: 10 * Math.exp(-0.5),
      unevenness: 0.1,
    };
    for (const [name, truth] of Object.entries(truths)) {
      const covered = cells.filter((cell) => cell[name].low <= truth && truth <= cell[name].high).length / cells.length;
      expect(covered, name).toBeGreaterThan(0.9);
      expect(covered, name).toBeLessThan(1);
    }
  });

  it('never have no width', () => {
    const { cell } = measure(
      {},
      runsOf(100, () => ({ failures: [['NoValidHost', 1]] })),
    );
    // Clopper and Pearson's bound for none in 100.
    expect(cell.hard_policy_violation_rate).toEqual({ value: 0, low: 0, high: 0.03622 });
    expect(cell.failure_rate).toEqual({ value: 0.25, low: 0.2409, high: 0.2772 });
    expect(cell.conflicts_per_claim).toEqual({ value: 0, low: null, high: null });
    expect(cell.unevenness).toEqual({ value: 0.1, low: null, high: null });
  });

  it('are left out where there is too little to go on', () => {
    const cellOf = (runs) => measure({}, runsOf(runs, noisy(new Random(2, 0), 0.5))).cell;
    expect(cellOf(9).failure_rate).toMatchObject({ low: null, high: null });
    expect(cellOf(99).p95_seconds_to_active.high).toBeNull();
    expect(cellOf(100).p95_seconds_to_active.high).toBeGreaterThan(10);
  });
});

describe('a comparison', () => {
  const random = new Random(3, 0);
  const compared = (runs, risks) =>
    compare(risks.map((risk, index) => measure({ 'scheduler.workers': index + 1 }, runsOf(runs, noisy(random, risk)))));

  it('seldom tells equal settings apart', () => {
    const summaries = Array.from({ length: 100 }, () => compared(15, [0.3, 0.3, 0.3]).summary);
    expect(summaries.filter((summary) => !summary.startsWith('No clear best')).length).toBeLessThanOrEqual(7);
  });

  it('finds a real difference, but not in a few runs', () => {
    expect(compared(60, [0.6, 0.05])).toEqual({
      best: { 'scheduler.workers': 2 },
      beyond_noise: true,
      differences: [
        expect.objectContaining({
          measure: 'failure_rate',
          worse: { 'scheduler.workers': 1 },
          value: expect.closeTo(0.55, 0),
        }),
      ],
      summary: expect.stringMatching(
        /^Best: workers=2\. Worse beyond noise on failures: workers=1, by [\d.]+ points \([\d.]+% against [\d.]+%\)\.$/,
      ),
    });
    expect(compared(9, [1, 0])).toMatchObject({
      beyond_noise: false,
      summary: expect.stringContaining('9 runs cannot'),
    });
  });

  it('names settings by what sets them apart', () => {
    const all = [1, 2, 3].flatMap((rate) => [1, 2].map((workers) => ({ rate, 'scheduler.workers': workers })));
    expect(groupText(all.slice(0, 4), all)).toBe('rate=1 or 2 (any workers)');
    expect(groupText(all.slice(1), all)).toBe('rate=1, workers=2; rate=2, workers=1; rate=2, workers=2; and 2 more');
    expect(settingText({ 'a.x': 1, 'b.x': 2, 'latency.rpc': '5ms' })).toBe('a.x=1, b.x=2, latency.rpc=5ms');
  });
});
