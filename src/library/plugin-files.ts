import { relative } from 'node:path';
import type { LoadedPlugin } from '../plugins/load.ts';

/** The part of vitest's record of a test's imports that is read here. Vitest has it from version 4. */
interface VitestWorker {
  readonly evaluatedModules?: {
    readonly idToModuleMap?: ReadonlyMap<string, { readonly file: string; readonly exports?: { default?: unknown } }>;
  };
}

/** The files from which a test took its plugins, if each is a path or the default export of a module. */
export function pluginFilesInTest(plugins: readonly LoadedPlugin[]): string[] | undefined {
  const worker: VitestWorker | undefined = Reflect.get(globalThis, '__vitest_worker__');
  const modules = [...(worker?.evaluatedModules?.idToModuleMap?.values() ?? [])];
  const files = plugins.flatMap(
    ({ plugin, file }) => file ?? modules.find(({ exports }) => exports?.default === plugin)?.file ?? [],
  );
  return files.length === plugins.length ? files.map((file) => relative('.', file)) : undefined;
}
