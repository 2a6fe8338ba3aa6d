// What tsc leaves undone: removing the output of deleted sources, copying the Python, marking the command executable,
// bundling the viewer.
import { chmodSync, cpSync, existsSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

const VIEWER = join('dist', 'viewer');
const isPython = (name) => name.endsWith('.py');

for (const name of readdirSync('dist', { recursive: true })) {
  const path = join('dist', name);
  if (path.startsWith(VIEWER)) continue;
  const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
  const source = isFile ? name.replace(/\.(js|d\.ts)$/, '.ts') : name;
  if (!existsSync(source) || (isFile && source === name && !isPython(name)))
    rmSync(path, { recursive: true, force: true });
}
for (const name of readdirSync('src', { recursive: true }).filter(isPython)) {
  // Python keeps its byte-code for as long as the source's time stays the same.
  cpSync(join('src', name), join('dist', 'src', name), { preserveTimestamps: true });
}
chmodSync('dist/src/cli/main.js', 0o755);

buildSync({
  entryPoints: ['src/viewer/page/main.ts', 'src/viewer/page/main.css'],
  outdir: VIEWER,
  bundle: true,
  minify: true,
  target: 'es2023',
});
