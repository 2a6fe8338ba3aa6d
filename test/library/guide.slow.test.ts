import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { GUIDE, GUIDE_FILES } from '../../.ci/guide.mjs';
import { sandbox } from '../support.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** The hosts are alike and so are the boots, so any of them may play each part in the race. */
const withoutNames = (text) => text.replace(/\b(left-\d|right-\d|a|b)\b/g, '_');

function runVitest(folder) {
  const args = ['run', '--reporter=json', '--outputFile=result.json', '--testTimeout=120000', '--no-file-parallelism'];
  spawnSync(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), ...args], { cwd: folder });
  const { testResults } = JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
  const tests = testResults.flatMap(({ assertionResults }) => assertionResults);
  const titlesOf = (wanted) => tests.flatMap(({ title, status }) => (status === wanted ? title : [])).sort();
  return { tests, passed: titlesOf('passed'), failed: titlesOf('failed') };
}

it('fails with the first filter of the guide as it says, and passes with the remedy', () => {
  const { folder, write, json } = sandbox();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/novarace'), 'junction');
  for (const name of ['vitest', 'fast-check'])
    symlinkSync(join(ROOT, 'node_modules', name), join(folder, 'node_modules', name), 'junction');
  write('package.json', { type: 'module' });
  // Loaded by Node, as an installed package would be.
  write('vitest.config.js', 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };');
  expect(GUIDE_FILES).toHaveLength(GUIDE.split('```ts').length - 1);

  for (const { name, code } of GUIDE_FILES.toReversed()) write(name, code);
  const before = runVitest(folder);
  expect(before.passed).toEqual(['boots in sequence', 'the rule is broken without the filter']);
  expect(before.failed).toEqual(['any cloud', 'boots in parallel']);
  const [message] = before.tests.find(({ title }) => title === 'boots in parallel').failureMessages;
  for (const line of /```text\s+([^`]+)```/.exec(GUIDE)[1].trim().split(/\r?\n/))
    expect(withoutNames(message)).toContain(withoutNames(line.trim()));
  const [, printed] = /^Replay: novarace (.*)$/m.exec(message);
  expect(json(...printed.split(' ')).status).toBe('reproduced');
  const races = readdirSync(join(folder, 'races'));
  expect(races).toHaveLength(1);
  const replay = () => json('replay', `races/${races[0]}`, '--plugin', 'rack-rule.ts', '--plugin', 'rack-filter.ts');
  expect(replay().status).toBe('reproduced');

  for (const { name, code } of GUIDE_FILES) write(name, code);
  const after = runVitest(folder);
  expect(after.passed).toEqual([...before.passed, ...before.failed].sort());
  expect(replay().status).toBe('fixed');

  write('racks.yaml', /```yaml\s+(# racks.yaml[^`]+)```/.exec(GUIDE)[1]);
  const [, proof] = /^npx novarace (check racks.yaml .*)$/m.exec(GUIDE);
  expect(json(...proof.split(' ')).verdict).toBe('proved');
});
