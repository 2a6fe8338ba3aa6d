import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

const load: NodeJS.Require = createRequire(import.meta.url);
const MANIFEST: string = load.resolve('novarace/package.json');

/** Going by the package's root finds a file from the source and from dist alike. */
export function packagePath(...parts: string[]): string {
  return join(dirname(MANIFEST), ...parts);
}

export function packageManifest(): { readonly version: string; readonly description: string } {
  return load(MANIFEST);
}
