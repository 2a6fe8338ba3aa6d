import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { explore } from '../../src/library/index.ts';
import { racing, sandbox } from '../support.ts';

const BLAME = 'late_check_counts_as_failed_build';

describe('the command line', () => {
  it('finds a race, and replays it in another process', () => {
    const { json, write, folder, novarace } = sandbox();
    const file = write('race.json', racing('anti-affinity-2-on-2'));
    const found = json('check', file, '--quirk', `${BLAME}=true`, '--runs', '50');
    expect(found).toMatchObject({ exit: 1, verdict: 'violated', runs: 50, violations: [{ property: 'host-blame' }] });

    const { trace, explanation } = found.violations[0];
    expect(explanation.split('\n').at(-1)).toBe(`Replay: novarace replay ${trace}`);
    expect(json('replay', trace)).toMatchObject({ exit: 1, status: 'reproduced', first_difference: null });
    expect(json('replay', trace, '--quirk', `${BLAME}=false`)).toMatchObject({ exit: 0, status: 'fixed' });

    const edited = JSON.parse(readFileSync(join(folder, trace), 'utf8'));
    edited.scenario.steps[0].parallel.pop();
    expect(json('replay', write('short.json', edited))).toMatchObject({ exit: 3, status: 'diverged' });
    expect(novarace('replay', write('future.json', { ...edited, format: 99 })).stderr).toContain('format 99');
  });

  it('exits by what is expected', () => {
    const { json, write } = sandbox();
    const file = write('race.json', { ...racing('anti-affinity-no-upcall'), expect: ['anti-affinity'] });
    const check = (...flags) => json('check', file, '--runs', '30', ...flags).exit;
    expect(check()).toBe(0);
    expect(check('--ignore-expect')).toBe(1);
    expect(check('--set', 'workarounds.disable_group_policy_check_upcall=false')).toBe(1);
    expect(check('--property', 'capacity')).toBe(0);
    expect(json('outcomes', file, '--runs', '30', '--ignore-expect')).toMatchObject({ exit: 0, complete: false });
  });

  it('keeps what a plugin logs out of its JSON, and says when a quirk overrides --release', () => {
    const { novarace, write } = sandbox();
    const plugin = write('log.mjs', 'export default { filters: { Loud: () => (console.log("hi"), true) } };');
    const { stdout, stderr } = novarace(
      'run',
      'late-check-blame',
      '--release',
      'patched',
      '--plugin',
      plugin,
      '--json',
    );
    expect(JSON.parse(stdout).seed).toBe(1);
    expect(stderr).toContain('hi\n');
    expect(stderr).toContain(`${BLAME}: true still overrides the release`);
  });

  it('does not export a test over one that was edited', () => {
    const file = join(sandbox().folder, 'race.test.ts');
    const explorer = explore('late-check-blame');
    explorer.exportTest(file);
    explorer.exportTest(file);
    appendFileSync(file, '// mine\n');
    expect(() => explorer.exportTest(file)).toThrow('has been edited');
    expect(readFileSync(file, 'utf8')).toContain('// mine');
  });

  it('replays a clean run to the same end', () => {
    const { json, write } = sandbox();
    const { outcome } = json('run', write('s.json', racing('last-slot')), '--seed', '5', '--trace', 'run.json');
    expect(json('replay', 'run.json')).toMatchObject({ exit: 0, status: 'reproduced', outcome });
  });

  it.each([
    [['check', 'absent.yaml'], 'absent.yaml'],
    [['check', 'bad.yaml'], 'bad.yaml:1:1: unknown key "hots". Did you mean "hosts"?'],
    [['check', 'good.json', '--runs', 'many'], 'whole number'],
    [['check', 'good.json', '--property', 'afinity'], 'Did you mean "affinity"?'],
    [['replay', 'good.json'], 'not a trace'],
  ])('refuses %j with exit code 2 and no stack', (args, message) => {
    const { novarace, write } = sandbox();
    write('bad.yaml', 'hots: []');
    write('good.json', racing('last-slot'));
    const { status, stdout, stderr } = novarace(...args);
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});
