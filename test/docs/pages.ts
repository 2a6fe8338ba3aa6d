import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const DOCS = readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
export const PAGES = ['README.md', ...DOCS, 'bench/README.md', 'test/vectors/README.md', 'test/formats/README.md'];

export const read = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
