import { readFileSync } from 'node:fs';

export const GUIDE = readFileSync(new URL('../docs/regression-guard.md', import.meta.url), 'utf8');

/** The guide's TypeScript files, in its order. A later one replaces an earlier one of the same name. */
export const GUIDE_FILES = [...GUIDE.matchAll(/^```ts\r?\n(\/\/ (\S+)[\s\S]*?)^```/gm)].map(([, code, name]) => ({
  name,
  code,
}));
