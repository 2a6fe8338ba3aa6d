import { describe, expect, it } from 'vitest';
import { check } from '../../src/library/index.ts';
import { readTrace } from '../../src/trace/file.ts';
import { sandbox } from '../support.ts';

async function told(entry, property) {
  const [{ explanation, trace }] = (await check(entry, { jobs: 1, properties: [property], out: sandbox().folder }))
    .violations;
  const story = explanation.replace(/\n {2}(?=[^\s\d])/g, ' ');
  const fixes = [...story.matchAll(/^Fix: with --quirk (\w+)=.* differs from step (\d+) on/gm)];
  return { story, fixes: fixes.map(([, name, step]) => ({ name, step: Number(step) })), ...readTrace(trace) };
}

describe("the causes of a move's violation", () => {
  it('are the two fixes that act last, each at a step that is shown, and the rest are listed', async () => {
    const { story, fixes, diagnosis } = await told('evacuation-takes-other-migration', 'no-leaked-allocation');
    const inOrder = diagnosis.turningPoints.toSorted((a, b) => a.step - b.step);
    expect(inOrder).toHaveLength(3);
    expect(fixes).toEqual(inOrder.slice(1).map(({ setting, step }) => ({ name: setting, step })));
    for (const { step } of fixes) expect(story).toMatch(new RegExp(`^ +${step} {2}`, 'm'));
    expect(story).toContain(`Other fixes that cure this run too: --quirk ${inOrder[0].setting}=false.`);
  });

  it('leave out a fix that only shifts the steps, and tell like requests apart', async () => {
    const { story, fixes } = await told('evacuated-twice', 'no-stuck-build');
    expect(fixes.map(({ name }) => name)).toEqual(['evacuation_overwrites_task']);
    expect(story).not.toContain('admission_trusts_first_read');
    expect(story).toMatch(/\[1\] the API accepts the evacuation/);
    expect(story).toMatch(/\[2\] the API accepts the evacuation/);
    expect(story).toContain("a's migration record no. 2 (evacuation) still has the status accepted");
  });

  it('show the save that writes old pins back', async () => {
    const { story } = await told('delete-frees-wrong-pins', 'usage-tracked');
    expect(story).toContain('that save writes back the place that it had read, cell 0, CPUs 0-1');
  });

  it('tell the write that a fix adds, and not the read that it repeats', async () => {
    expect((await told('delete-on-dead-host', 'single-guest')).story).toMatch(
      /differs from step \d+ on: in the delete, the API creates a migration record for a\./,
    );
  });

  it('say that a claim is never released, and that a start clears a task', async () => {
    expect((await told('delete-frees-wrong-pins', 'host-blame')).story).toMatch(
      /h2 claims room for a\n +\(nothing releases this claim/,
    );
    expect((await told('source-returns-during-evacuation', 'no-stuck-build')).story).toContain(
      '(that clears the task rebuilding)',
    );
  });
});
