// A collector for a world that lives for days. It goes by names alone, so that no table can be overlooked.

import { isDeepStrictEqual } from 'node:util';
import { serverOfMigration } from '../../actors/copies.ts';
import { CRASHED } from '../../actors/database/liveness.ts';
import { MEMBERS } from '../../actors/database/tables.ts';
import type { Deployment } from '../../actors/deployment.ts';
import { HOOK_STATE } from '../../actors/hooks/hook.ts';
import { MIGRATION } from '../../actors/move-roles.ts';
import { INSTANCE, TICKET } from '../../actors/roles.ts';
import type { Key } from '../kernel/keys.ts';
import { Handler, Table } from '../kernel/roles.ts';
import { RESTARTS, SPENT } from '../kernel/store.ts';
import type { LiveRuntime } from '../live/runtime.ts';

const ACTORS_OF_SERVERS: readonly unknown[] = [INSTANCE, TICKET, MIGRATION];
/** Any other table is by server, migration, host, group or project. */
const OTHER_TABLES: readonly unknown[] = [RESTARTS, SPENT, CRASHED, HOOK_STATE];

/** The server that a name stands for, which is its own or one of its migrations'. */
function serverIn({ servers }: Deployment, name: string): string | undefined {
  if (servers.has(name)) return name;
  return /\/\d+$/.test(name) && servers.has(serverOfMigration(name)) ? serverOfMigration(name) : undefined;
}

function ownerOf(env: Deployment, { family, name }: Key): string | undefined {
  const mayBeOwned = family instanceof Table ? !OTHER_TABLES.includes(family) : ACTORS_OF_SERVERS.includes(family);
  return mayBeOwned ? serverIn(env, name) : undefined;
}

function serversNamedIn(env: Deployment, value: unknown): string[] {
  const named: string[] = [];
  JSON.stringify(value, (_, part: unknown) => {
    const server = typeof part === 'string' && serverIn(env, part);
    if (server) named.push(server);
    return part;
  });
  return named;
}

/** The checks at rest go by which records of servers and hosts were written, even if back to what they were. */
function isIdle(env: Deployment, key: Key, value: unknown): boolean {
  if (key.family instanceof Handler) return value === null;
  const isWatched = env.hosts.has(key.name) || ownerOf(env, key) !== undefined;
  return key.family instanceof Table && !isWatched && isDeepStrictEqual(value, key.initial);
}

/**
 * Frees idle cells, and those of each of these servers that nothing else speaks of, as a leaked allocation or a message
 * in flight would. Gives the servers that it has freed, and how many cells are left.
 */
export function sweep(
  runtime: LiveRuntime<Deployment>,
  gone: readonly string[],
): { readonly forgotten: ReadonlySet<string>; readonly cells: number } {
  const { kernel, world } = runtime;
  const { env } = kernel.system;
  const keys = [...kernel.keys];
  const projects = new Set([...env.servers.values()].map(({ project_id }) => project_id));
  const candidates = new Set(gone.filter((id) => !env.hosts.has(id) && !env.groups.has(id) && !projects.has(id)));
  const isCandidates = (key: Key, among: ReadonlySet<string>): boolean => {
    const owner = ownerOf(env, key);
    return owner !== undefined && among.has(owner);
  };

  // A group would keep its deleted members for good, and each request in flight has a copy of that list.
  const leaving = new Set(gone);
  for (const key of keys.filter(({ family }) => family === MEMBERS)) {
    const members = (world.get(key) as readonly string[]).filter((member) => !leaving.has(member));
    world.put(key, members);
  }

  const forgotten = new Set(candidates);
  for (const key of candidates.size > 0 ? keys : []) {
    if (isCandidates(key, candidates) || key.family === HOOK_STATE) continue;
    for (const server of serversNamedIn(env, world.get(key))) forgotten.delete(server);
  }
  for (const server of serversNamedIn(env, world.pending)) forgotten.delete(server);

  const freed = new Set(keys.filter((key) => isCandidates(key, forgotten) || isIdle(env, key, world.get(key))));
  runtime.forget(freed);
  return { forgotten, cells: keys.length - freed.size };
}
