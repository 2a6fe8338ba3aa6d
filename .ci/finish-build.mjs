// tsc neither removes the output of a deleted source nor marks a file executable.
import { chmodSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

for (const name of readdirSync('dist', { recursive: true })) {
  const path = join('dist', name);
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const source = isFile ? name.replace(/\.(js|d\.ts)$/, '.ts') : name;
  if (!existsSync(source) || (isFile && source === name)) rmSync(path, { recursive: true, force: true });
}
chmodSync('dist/src/cli/main.js', 0o755);
