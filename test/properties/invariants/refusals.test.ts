import { describe, expect, it } from 'vitest';
import { factsOf } from '../../../actors/facts.ts';
import { checkModel } from '../../../src/check/check.ts';
import { outcomeOf } from '../../../src/cloud/read-outcome.ts';
import { STRATEGIES } from '../../../src/search/portfolio.ts';
import { record } from '../../../src/search/record.ts';
import { Sampler } from '../../../src/search/sampler.ts';
import { host, modelOf, withResident } from '../../support.ts';

const member = (name, on) => ({ name, flavor: 'small', host: on, group: 'g' });

/** The guest that `a` leaves on h1 makes the late check refuse `b` there, which 2025.1 answers with an ERROR. */
const afterRefusal = (...requests) => ({
  scheduler_cache: 'cold',
  groups: { g: { policy: 'anti-affinity' } },
  servers: [member('a', 'h1'), member('b', 'h2')],
  steps: [{ migrate: 'a', host: 'h3' }, { parallel: [{ live_migrate: 'b', host: 'h1' }, ...requests] }],
});
const outage = (verb) => ({ steps: [{ parallel: [{ [verb]: 'a', host: 'h3' }, { down: 'h1' }, { evacuate: 'a' }] }] });

const NOWHERE_TO_GO = {
  hosts: [host('h1')],
  steps: [{ down: 'h1' }, { parallel: [{ evacuate: 'a' }, { live_migrate: 'a' }, { up: 'h1' }] }],
};

const modelFor = (release, more) =>
  modelOf(withResident([], { release, ...more }), { properties: ['refusal-harmless'] });

function runsOf(more, server) {
  const model = modelFor('2025.1', more);
  return Array.from({ length: 1000 }, (_, index) => {
    const { entries, findings, world } = record(model.kernel, new Sampler(model, STRATEGIES.portfolio, 1, index));
    const facts = entries.flatMap(({ step }) => factsOf(step)).filter((fact) => fact.server === server);
    const { status, migrations } = outcomeOf(model.kernel.view(world)).servers[server];
    return { facts, message: findings[0]?.message, status, endings: migrations.map((each) => each.status).join() };
  });
}

const setsError = ({ type, columns }) => type === 'rowUpdated' && columns.state === 'error';

describe('refusal-harmless', () => {
  it('sees the harm that a delete covers up', () => {
    const harmed = runsOf(afterRefusal({ delete: 'b' }), 'b').filter(({ facts }) => {
      const error = facts.findIndex(setsError);
      return error >= 0 && error < facts.findIndex(({ type }) => type === 'deleteAccepted');
    });
    expect(new Set(harmed.map(({ status, message }) => `${status}: ${message?.replace(/ with .*/, '')}`))).toEqual(
      new Set([
        'DELETED: the live migration of b ended before it touched the guest on h2, which should leave b as it was, but b is now ERROR',
      ]),
    );
  });

  it.each([
    ['that an evacuation repairs', 'live_migrate', 'ACTIVE'],
    ['that comes after an evacuation has overtaken the move', 'migrate', 'ERROR'],
  ])('sees the harm %s', (_, verb, ending) => {
    const harmed = runsOf(outage(verb), 'a').filter(({ facts, status, endings }) => {
      const error = facts.findIndex(setsError);
      const taken = facts.findIndex(({ columns }) => columns?.task === 'rebuilding');
      const isTouched = facts.some(({ type }) => type === 'guestStopped' || type === 'guestHandedOver');
      const lasts = error >= 0 && (error < taken || status === 'ERROR');
      return endings === 'error,done' && status === ending && lasts && !isTouched;
    });
    expect(harmed).not.toEqual([]);
    for (const { message } of harmed)
      expect(message).toContain('on h1, which should leave a as it was, but a is now ERROR');
  });

  it('does not blame a live migration for the ERROR of an evacuation that finds no host', async () => {
    const steps = [{ down: 'h1' }, { parallel: [{ live_migrate: 'a' }, { evacuate: 'a' }] }];
    const model = modelFor('2025.1', { hosts: [host('h1')], steps });
    expect((await checkModel(model, { exhaustive: true })).verdict).toBe('proved');
  });

  it.each([afterRefusal({ delete: 'b' }), afterRefusal({ shelve: 'b' }), NOWHERE_TO_GO, outage('live_migrate')])(
    'is proved on patched for $steps',
    async (more) => {
      expect((await checkModel(modelFor('patched', more), { exhaustive: true })).verdict).toBe('proved');
    },
  );
});
