import { describe, expect, it } from 'vitest';
import { checkModel } from '../../src/check/check.ts';
import { sample, samplerFor } from '../../src/check/sample.ts';
import { traceOf } from '../../src/cloud/tracing.ts';
import { requestsOf } from '../../src/scenario/requests.ts';
import { STRATEGIES } from '../../src/search/portfolio.ts';
import { record } from '../../src/search/record.ts';
import { minimiseSync } from '../../src/shrink/minimise.ts';
import { traceText } from '../../src/trace/file.ts';
import { boot, host, modelOf, racing, SMALL } from '../support.ts';

describe('check', () => {
  it('finds host-blame in two anti-affinity boots with the quirk, and nothing without it', async () => {
    const scenario = racing('anti-affinity-2-on-2');
    const quirks = { late_check_counts_as_failed_build: true };
    const { violations } = await checkModel(modelOf({ ...scenario, quirks }), { runs: 200 });
    expect(violations.map(({ property }) => property)).toEqual(['host-blame']);
    expect(violations[0].explanation).toContain('--quirk late_check_counts_as_failed_build=false');

    const clean = await checkModel(modelOf(scenario), { runs: 3000 });
    expect(clean).toMatchObject({ verdict: 'no-violation-found', violations: [] });
    expect(clean.reached.late_check_failures).toBeGreaterThan(0);
  });

  it('explains the split affinity group by its stale read and the write that overtook it', async () => {
    const { violations } = await checkModel(modelOf(racing('affinity-3-on-2-first-fits-one')), { runs: 200 });
    const { explanation } = violations[0];
    expect(explanation).toMatch(/late affinity check of \w sees .* and passes +<- stale read/);
    expect(explanation).toMatch(/aborts its claim .* <- changes what step/);
    expect(explanation.split('\n').length).toBeLessThanOrEqual(25);
  });

  it('shrinks a race among 8 boots on 6 hosts to the servers that matter', async () => {
    const model = modelOf({
      quirks: { late_check_counts_as_failed_build: true },
      hosts: [host('h', { count: 6 })],
      flavors: SMALL,
      groups: { web: { policy: 'anti-affinity' } },
      steps: [{ parallel: [...'abcdefgh'].map((name) => boot(name, 'cf'.includes(name) ? { group: 'web' } : {})) }],
    });
    const plan = { seed: 1, strategy: 'portfolio', runs: 20 };
    const run = (await sample(model, plan)).firstRuns.get('host-blame');
    const { scenario } = minimiseSync(model, (own) => samplerFor(own, plan, run), 'host-blame');
    expect(scenario.steps.flatMap(requestsOf).map((step) => step.boot)).toEqual(['c', 'f']);
    expect(scenario.hosts).toHaveLength(1);
  });

  it('reports each violated property once, and what is expected but absent', async () => {
    const scenario = { ...racing('quota-limit'), expect: ['affinity'] };
    scenario.steps[0].parallel.push({ delete: 'a' });
    const report = await checkModel(modelOf(scenario), { runs: 300, strategy: 'pct' });
    expect(report.violations.map(({ property }) => property)).toEqual([
      'host-blame',
      'no-leaked-allocation',
      'guests-accounted',
      'stays-deleted',
    ]);
    expect(report.missing).toEqual(['affinity']);
  });

  it('tells a violation that is there from the start as no race', async () => {
    const servers = ['a', 'b'].map((name) => ({ name, flavor: 'small', host: 'h1', group: 'g' }));
    const scenario = { hosts: [host('h1')], flavors: SMALL, groups: { g: { policy: 'anti-affinity' } }, servers };
    const { violations } = await checkModel(modelOf(scenario), { runs: 1 });
    expect(violations[0].explanation).toContain('before the first step');
  });
});

describe('the same seed', () => {
  const scenario = {
    ...racing('anti-affinity-3-on-3'),
    config: { filter_scheduler: { host_subset_size: 2 } },
    faults: { spawn_failures: 1, audits: 1, restarts: 1, timeouts: 1, lost_messages: 1 },
  };
  scenario.steps[0].parallel.push({ delete: 'b' });

  it.each(Object.keys(STRATEGIES))('gives the same trace with and without the table under %s', (strategy) => {
    const models = ['table', 'direct'].map((stepping) => modelOf(scenario, { stepping }));
    const seen = new Set();
    for (let run = 0; run < 25; run++) {
      const [table, direct] = models.map((model) =>
        traceText(traceOf(model, record(model.kernel, samplerFor(model, { seed: 7, strategy }, run)))),
      );
      expect(table).toBe(direct);
      seen.add(table);
    }
    expect(seen.size).toBe(25);
  });
});
