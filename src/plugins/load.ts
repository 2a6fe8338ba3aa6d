import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { relative, resolve, sep } from 'node:path';
import type { createJiti } from 'jiti';
import { z } from 'zod';
import { confined, expectPlugins } from '../base/confine/confine.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { rank } from '../ranking/rank.ts';
import { HOOK_NAMES } from './hooks.ts';
import { definePlugin, type Plugin, PluginError } from './plugin.ts';

export interface LoadedPlugin {
  /** Empty for a Python file, whose classes run in a Python. */
  readonly plugin: Plugin;
  /** Absolute; absent for a plugin that was given as an object. */
  readonly file?: string;
}

export const aFunction = z.custom((value) => typeof value === 'function', 'expected a function');

const aNumber = z.number().optional();

const SECTIONS = {
  filters: aFunction,
  lateChecks: aFunction,
  config: z.record(
    z.string(),
    z.union(
      [z.number(), z.boolean(), z.string(), z.array(z.string())],
      'expected a number, a flag, text or a list of text',
    ),
    'expected an object of defaults by name',
  ),
  weighers: z
    .object(
      {
        weigh: aFunction,
        multiplier: aNumber,
        minval: aNumber,
        maxval: aNumber,
        multiplierOption: z.string().optional(),
      },
      'expected { weigh, multiplier }',
    )
    .refine(({ minval = -Infinity, maxval = Infinity }) => minval <= maxval, 'minval is above maxval'),
  properties: z.object(
    { when: z.enum(['always', 'at-rest', 'sometimes']), check: aFunction },
    'expected { when, check }',
  ),
};

function validated(value: unknown, origin: string): Plugin {
  const refuse = (cause: string): never => {
    throw new InputError(printable(`${origin}: ${cause}`));
  };
  const sections = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (sections.length === 0)
    refuse('expected a plugin with filters, weighers, properties or hooks, as the default export of a file.');
  for (const [section, parts] of sections) {
    if (HOOK_NAMES.some((name) => name === section)) {
      if (parts !== undefined && typeof parts !== 'function') refuse(`${section}: expected a function.`);
      continue;
    }
    if (!Object.hasOwn(SECTIONS, section))
      refuse(unknownName('key', section, [...Object.keys(SECTIONS), ...HOOK_NAMES]));
    if (parts !== undefined && (typeof parts !== 'object' || Array.isArray(parts)))
      refuse(`${section}: expected an object by name.`);
    for (const [name, part] of Object.entries(parts ?? {})) {
      const issue = SECTIONS[section as keyof typeof SECTIONS].safeParse(part).error?.issues[0];
      if (issue) refuse(`${[section, name, ...issue.path].join('.')}: ${issue.message}.`);
    }
  }
  return value as Plugin;
}

/** Whether the code could not be found or parsed, rather than failed as it ran. */
function isUnreadable(error: unknown): boolean {
  const { code, message } = (error ?? {}) as NodeJS.ErrnoException;
  if (error instanceof SyntaxError || code === 'MODULE_NOT_FOUND' || code === 'ERR_MODULE_NOT_FOUND') return true;
  // jiti throws a plain Error, with the parser's code only at the head of its message.
  return String(message).startsWith('ParseError:');
}

const require = createRequire(import.meta.url);

export const isPython = (file: string): boolean => file.endsWith('.py');

function importFile(file: string, shown: string): unknown {
  // Loaded on demand, since it is slow to start. The virtual module lets a plugin work where novarace is not installed.
  const jiti: { createJiti: typeof createJiti } = require('jiti');
  const load = jiti.createJiti(import.meta.url, {
    virtualModules: { novarace: { definePlugin, rank } },
    interopDefault: false,
  });
  try {
    const exported = load(file);
    return exported?.default ?? exported;
  } catch (error) {
    const message = printable(
      `${shown}: the plugin could not be loaded: ${(error as Error | undefined)?.message ?? error}`.replace(
        /\s*\n\s*/g,
        ' ',
      ),
    );
    throw isUnreadable(error) ? new InputError(message) : new PluginError(message, { cause: error });
  }
}

/**
 * Runs the code of those that are given as paths. A file that is named twice is loaded once. Each call gives fresh
 * copies of the files and of what they import, except for installed packages.
 */
export function loadPlugins(sources: readonly (Plugin | string)[]): LoadedPlugin[] {
  const distinct = new Set(sources.map((source) => (typeof source === 'string' ? resolve(source) : source)));
  if (distinct.size > 0) expectPlugins();
  const cached = new Set(Object.keys(require.cache));
  try {
    return [...distinct].map((source, index) => {
      if (typeof source !== 'string') return { plugin: validated(source, `plugins[${index}]`) };
      const shown = relative('.', source);
      if (!existsSync(source)) throw new InputError(printable(`${shown}: there is no such plugin file.`));
      if (isPython(source)) return { plugin: {}, file: source };
      const exported = confined({
        run: () => importFile(source, shown),
        stopped: (what) => new PluginError(printable(`${shown}: as it was loaded, the plugin ${what}.`)),
      });
      return { plugin: validated(exported, shown), file: source };
    });
  } finally {
    for (const path of Object.keys(require.cache)) {
      const isInstalled = path.split(sep).includes('node_modules') || path.endsWith('.node');
      if (!cached.has(path) && (distinct.has(path) || !isInstalled)) delete require.cache[path];
    }
  }
}
