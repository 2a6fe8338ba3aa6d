import { inspect } from 'node:util';
import { Option, type Pending } from './pending.ts';
import { Named } from './roles.ts';
import { ActorCell } from './store.ts';

/** The path to the first part of a value that JSON would lose or confuse with another, and that part. */
function flaw(value: unknown, env: unknown): { path: string; part: unknown } | undefined {
  if (typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)) return undefined;
  if (value === null || value === env) return undefined;
  if (typeof value !== 'object') return { path: '', part: value };
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      const found = flaw(value[index], env);
      if (found) return { ...found, path: `[${index}]${found.path}` };
    }
    return undefined;
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) {
    if (value instanceof Named) return undefined;
    if (value instanceof ActorCell) return flaw(value.snapshot.context, env);
    return value instanceof Option ? flaw(value.message, env) : { path: '', part: value };
  }
  for (const key in value) {
    const field = (value as Record<string, unknown>)[key];
    const found = field === undefined ? undefined : flaw(field, env);
    if (found) return { ...found, path: `.${key}${found.path}` };
  }
  return undefined;
}

/**
 * The text by which states and messages are compared. JSON writes every Set and Map as `{}`, and NaN as `null`, which
 * would make different states equal and a proof false. So anything but plain JSON, names and `env` is refused.
 */
export function plainText(value: unknown, env: unknown, owner: string): string {
  const found = flaw(value, env);
  if (found) throw new Error(`${owner}${found.path} is not plain JSON: ${inspect(found.part, { depth: 0 })}`);
  return JSON.stringify(value);
}

export function itemText(item: Pending, env: unknown): string {
  return plainText(item, env, item.what);
}
