import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { expect, it } from 'vitest';

it('refuses a misspelt option, section or event, and nothing else', () => {
  // A package can import itself by its name.
  const flags = '--ignoreConfig --noEmit --strict --module nodenext --target es2023 --types node';
  const tsc = spawnSync('node_modules/.bin/tsc', [...flags.split(' '), 'test/library/types/config.ts'], {
    cwd: fileURLToPath(new URL('../..', import.meta.url)),
    encoding: 'utf8',
  });
  expect([tsc.stdout, tsc.status]).toEqual(['', 0]);
});
