// `merge` never sees the scenario, so each shard carries the warnings about what that ignores.

import { z } from 'zod';
import { printable } from '../base/printable.ts';
import { reportsIn, type ShardFile, type ShardTag } from '../parallel/shards.ts';
import { ignoredCauses } from '../scenario/ignored.ts';
import type { Scenario } from '../scenario/types.ts';

export function withIgnored<Tag extends ShardTag>(tag: Tag, ...scenarios: readonly Scenario[]): Tag {
  const ignored = [...new Set(scenarios.flatMap(ignoredCauses))];
  return ignored.length > 0 ? { ...tag, ignored } : tag;
}

const shape = z.object({ shard: z.object({ ignored: z.array(z.string()).optional() }) });

/** All shards are of one scenario, so the first speaks for them. */
export function shardWarnings(files: readonly ShardFile[]): string[] {
  const [first] = reportsIn<z.output<typeof shape>>(files, shape);
  return (first?.shard.ignored ?? []).map((cause) => printable(`${files[0]?.path}: ${cause}`));
}
