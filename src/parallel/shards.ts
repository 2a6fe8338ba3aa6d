import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packageManifest } from '../base/package.ts';
import type { Model } from '../cloud/compile.ts';
import type { Shard } from './threads.ts';

/** What the report of a shard carries, so that `merge` can tell which belong together. */
export interface ShardTag extends Shard {
  readonly command: 'check' | 'outcomes' | 'simulate';
  /** A digest of each thing that all shards of a search must share. */
  readonly search: Readonly<Record<string, string>>;
}

export function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value) ?? '').slice(0, 12);
}

export function shardTag(
  command: ShardTag['command'],
  shard: Shard,
  model: Model,
  settings: Readonly<Record<string, unknown>>,
): ShardTag {
  const shared = {
    version: packageManifest().version,
    scenario: model.scenario,
    properties: model.properties,
    plugins: model.options.plugins?.loaded.map(({ file }) => file && readFileSync(file, 'utf8')),
    ...settings,
  };
  const search = Object.fromEntries(Object.entries(shared).map(([name, value]) => [name, digestOf(value)]));
  return { command, index: shard.index, count: shard.count, search };
}
