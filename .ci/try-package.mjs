// Uses the package as a stranger would, in an empty folder outside the checkout.
// With no argument it installs the output of `npm pack`; an argument, such as a git URL, is installed instead.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GUIDE_FILES } from './guide.mjs';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const TOOLS = ['vitest', 'typescript', '@types/node'];
/** Vitest 5 refuses the types of Node 20. */
const VITESTS = [['vitest@4'], ['vitest@5', '@types/node@22'], ['vitest@3']];
/** The types of vitest 3 clash with those of chai, with or without this package. */
const VITESTS_OWN = /^node_modules\/(vitest|@types\/chai)\/.*Duplicate identifier 'containSubset'.*\n/gm;
const MATCHERS_TEST = `import 'novarace/vitest';
import { expect, test } from 'vitest';

test('the matchers', async () => {
  await expect('masked-fault').toViolate('fault-names-cause', { runs: 5 });
  const holds = expect('masked-fault').toHoldInvariants({ runs: 5, out: null, ignoreExpect: true });
  await expect(holds).rejects.toThrow("This bug is Nova's own");
});
`;
const QUIETLY = ['--no-audit', '--no-fund', '--prefer-offline'];
const TSCONFIG = {
  compilerOptions: {
    strict: true,
    module: 'nodenext',
    target: 'es2023',
    types: ['node'],
    skipLibCheck: false,
    allowImportingTsExtensions: true,
    noEmit: true,
  },
};

const { dependencies, devDependencies } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
const folder = mkdtempSync(join(tmpdir(), 'novarace-user-'));
const write = (name, text) => writeFileSync(join(folder, name), text);

function run(command, args, cwd = folder) {
  console.log(`$ ${command} ${args.join(' ')}`);
  execFileSync(command, args, { cwd, stdio: 'inherit' });
}

function pack() {
  run('npm', ['pack', '--silent', '--pack-destination', folder], ROOT);
  return `./${readdirSync(folder).find((name) => name.endsWith('.tgz'))}`;
}

try {
  write('package.json', JSON.stringify({ private: true, type: 'module' }));
  run('npm', ['install', ...QUIETLY, process.argv[2] ?? pack()]);

  const modules = join(folder, 'node_modules');
  assert(!readdirSync(modules).includes('vitest'), 'vitest must stay an optional peer');
  const shipped = readdirSync(join(modules, 'novarace'), { recursive: true });
  const needless = shipped.filter((name) => /^(test|\.ci)\b|^dist.*(suites|\.test\.|__pycache__)/.test(name));
  assert.deepEqual(needless, []);
  const python = readdirSync(join(ROOT, 'src'), { recursive: true }).filter((name) => name.endsWith('.py'));
  const missing = python.filter((name) => !shipped.includes(join('dist', 'src', name)));
  assert.deepEqual(missing, []);
  run('node', ['--input-type=module', '--eval', "import 'novarace'; import 'novarace/fast-check';"]);
  const novarace = join(modules, '.bin', 'novarace');
  run(novarace, ['tour']);

  const json = (...args) =>
    JSON.parse(spawnSync(novarace, [...args, '--json'], { cwd: folder, stdio: ['ignore', 'pipe', 'inherit'] }).stdout);
  const [{ trace }] = json('check', 'masked-fault').violations;
  const { status, nova } = json('replay', trace, '--nova', 'zed');
  assert.deepEqual({ status, nova }, { status: 'reproduced', nova: '26.2.2' });
  console.log(`masked-fault is ${status} on Nova ${nova}.`);

  const tools = TOOLS.map((name) => `${name}@${devDependencies[name]}`);
  run('npm', ['install', ...QUIETLY, '--save-dev', ...tools, `fast-check@${dependencies['fast-check']}`]);
  write('tsconfig.json', JSON.stringify(TSCONFIG));
  for (const { name, code } of GUIDE_FILES) write(name, code);
  run(join(modules, '.bin', 'tsc'), []);
  // The verdict must not depend on how busy the machine is.
  run(join(modules, '.bin', 'vitest'), ['run', '--testTimeout=120000']);

  copyFileSync(join(ROOT, 'test/library/types/config.ts'), join(folder, 'config.ts'));
  write('matchers.test.ts', MATCHERS_TEST);
  for (const packages of VITESTS) {
    run('npm', ['install', ...QUIETLY, '--save-dev', ...packages]);
    const { stdout, stderr, status } = spawnSync(join(modules, '.bin', 'tsc'), { cwd: folder, encoding: 'utf8' });
    assert.equal(stdout.replace(VITESTS_OWN, '') + stderr, '');
    assert(status === 0 || stdout !== '', 'tsc failed without a word');
    run(join(modules, '.bin', 'vitest'), ['run', '--testTimeout=120000', 'matchers.test.ts']);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
