import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';
import { explore } from '../../src/library/index.ts';
import { MAIN, sandbox } from '../support.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const PLUGIN = `import { writeFileSync } from 'node:fs';
writeFileSync(new URL('ran', import.meta.url), '');
export default { filters: { NotH1: (host) => host.name !== 'h1' } };`;

const node = (cwd, args, input = '') => spawnSync(process.execPath, args, { cwd, input, encoding: 'utf8' });

it('reads a pipe up to quit, through typos and without running the plugins of a trace', () => {
  const { folder, write } = sandbox();
  write('plugin.mjs', PLUGIN);
  const plugins = { files: ['plugin.mjs'], filters: ['NotH1'], weighers: [], properties: [] };
  write('trace.json', { ...explore().trace(), plugins });
  const lines = ['boot a\u001b', 'boot a', 'rnu', '# "a note', 'load trace.json', 'run', 'quit', 'boot b'];
  const { status, stdout, stderr } = node(folder, [MAIN, 'repl'], lines.join('\n'));
  expect(status).toBe(0);
  expect(stderr).toMatch(/Did you mean "run"\?\n.*runs no code unasked.*\n$/);
  expect(stdout).toMatch(/a is ACTIVE on h1.*> quit\n$/s);
  expect(stdout + stderr).not.toContain('\u001b');
  expect(existsSync(join(folder, 'ran'))).toBe(false);
});

it('exports tests that pass, and that fail when the run ends otherwise', () => {
  const { folder, write } = sandbox();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/novarace'), 'junction');
  symlinkSync(join(ROOT, 'node_modules/vitest'), join(folder, 'node_modules/vitest'), 'junction');
  write('package.json', { type: 'module' });
  // Loaded by Node, as an installed package would be.
  write('vitest.config.js', 'export default { test: { server: { deps: { external: [/\\/dist\\//] } } } };');

  const odd = explore(undefined, { plugins: [join(folder, write('plugin.mjs', PLUGIN))] });
  for (const name of ['__proto__', '</script> "\'`*/ \\']) odd.boot(name);
  odd.run();
  odd.exportTest(join(folder, 'sub/odd.test.js'));
  const race = explore('anti-affinity-no-late-check');
  race.run();
  race.exportTest(join(folder, 'race.test.ts'));
  write('wrong.test.ts', readFileSync(join(folder, 'race.test.ts'), 'utf8').replace('"ACTIVE"', '"ERROR"'));

  const flags = [
    '--reporter=json',
    '--outputFile=result.json',
    '--testTimeout=120000',
    '--no-isolate',
    '--maxWorkers=1',
  ];
  node(folder, [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', ...flags]);
  const { testResults } = JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
  const results = testResults.map(
    ({ name, assertionResults }) => `${/(\w+)\.test/.exec(name)[1]} ${assertionResults[0]?.status}`,
  );
  expect(results.sort()).toEqual(['odd passed', 'race passed', 'wrong failed']);
});
