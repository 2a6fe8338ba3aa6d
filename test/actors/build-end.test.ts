// A build sends its last message, and only then changes its host's failed_builds.
import { describe, expect, it } from 'vitest';
import { factsOf } from '../../actors/facts.ts';
import { modelForTrace, rerun } from '../../src/check/replay.ts';
import { samplerFor } from '../../src/check/sample.ts';
import { openTrace, pluginSet } from '../../src/cloud/open.ts';
import { traceOf } from '../../src/cloud/tracing.ts';
import { Follower } from '../../src/search/follow.ts';
import { choicesOf, record } from '../../src/search/record.ts';
import { boot, host, modelOf, SMALL } from '../support.ts';

const members = [boot('a', { group: 'web' }), boot('b', { group: 'web' })];
const cloud = (more = {}) => ({
  hosts: [host('h1'), host('h2')],
  flavors: SMALL,
  groups: { web: { policy: 'soft-affinity' } },
  faults: { spawn_failures: 1 },
  steps: [{ parallel: members }],
  ...more,
});

const runsOf = (model) =>
  Array.from({ length: 60 }, (_, run) =>
    record(model.kernel, samplerFor(model, { seed: 1, strategy: 'portfolio' }, run)),
  );
const isEnd = ({ choice }) => choice.kind === 'timer' && choice.what === 'end';

/** Whether a build's message arrives while the change of the count is still to come. */
const overtakes =
  (what, fact) =>
  ({ entries }) =>
    entries.some(
      ({ step, sentBy }, at) =>
        factsOf(step).some(({ type }) => type === fact) &&
        entries.slice(0, at).some((other) => other.sentBy === sentBy && other.choice.what.startsWith(what)),
    );

describe('the end of a build', () => {
  const model = modelOf(cloud());
  const runs = runsOf(model);

  it.each([
    ['arrived', 'failedBuildsReset'],
    ['reschedule', 'failedBuildCounted'],
  ])('can come after "%s" has been delivered', (what, fact) => {
    expect(runs.some(overtakes(what, fact))).toBe(true);
  });

  it.each([
    ['no build can fail', { faults: {} }],
    ['each build runs alone', { steps: members }],
  ])('is no step if %s', (_, more) => {
    expect(runsOf(modelOf(cloud(more))).flatMap(({ entries }) => entries.filter(isEnd))).toEqual([]);
  });

  it('stays with the last message in a run that was made without it', () => {
    const joined = modelOf(cloud(), { buildsEndAtOnce: true });
    for (const run of runsOf(joined)) {
      const followed = record(model.kernel, new Follower(model.kernel, choicesOf(run.entries)));
      expect(traceOf(model, followed).outcome).toEqual(traceOf(joined, run).outcome);
      expect(followed.entries.flatMap(({ step }) => step.facts)).toEqual(run.entries.flatMap(({ step }) => step.facts));
    }
  });

  it('is in the model of a trace just if it was in the model that made it, whichever steps the run took', () => {
    const joined = modelOf(cloud(), { buildsEndAtOnce: true });
    const endsIn = (made) => {
      const unbegun = traceOf(made, record(made.kernel, new Follower(made.kernel, [], { finish: false })));
      const { scenario, plugins, trace } = openTrace(JSON.parse(JSON.stringify(unbegun)));
      return runsOf(modelForTrace({ scenario, plugins }, trace)).some(({ entries }) => entries.some(isEnd));
    };
    expect([model, joined].map(endsIn)).toEqual([true, false]);
  });

  it('is still to come when a run that was cut short before it is replayed', () => {
    const { entries } = runs.find(overtakes('reschedule', 'failedBuildCounted'));
    const counted = entries.findIndex(({ step }) => factsOf(step).some(({ type }) => type === 'failedBuildCounted'));
    const cut = new Follower(model.kernel, choicesOf(entries.slice(0, counted)), { finish: false });
    const trace = traceOf(model, record(model.kernel, cut));
    const replayed = rerun(modelForTrace({ scenario: model.scenario, plugins: pluginSet([]) }, trace), trace);
    expect(replayed).toMatchObject({ status: 'reproduced', first_difference: null });
  });
});
