import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { InputError } from '../base/errors.ts';
import { readTextFile } from '../base/files.ts';
import { packageManifest } from '../base/package.ts';
import { printable } from '../base/printable.ts';
import { listed } from '../base/words.ts';
import type { Model } from '../cloud/compile.ts';
import { parseJson } from '../trace/file.ts';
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

export const pluginSources = ({ options: { plugins } }: Model): unknown =>
  plugins && [
    ...plugins.loaded.map(({ file }) => file && readFileSync(file, 'utf8')),
    ...(plugins.python ? [plugins.python.identity] : []),
  ];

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
    plugins: pluginSources(model),
    ...settings,
  };
  const search = Object.fromEntries(Object.entries(shared).map(([name, value]) => [name, digestOf(value)]));
  return { command, index: shard.index, count: shard.count, search };
}

const MAX_REPORT_BYTES = 400 * 1024 * 1024;

export interface ShardFile {
  readonly path: string;
  readonly tag: ShardTag;
  readonly report: unknown;
}

const tagged = z.object({
  interrupted: z.boolean(),
  shard: z
    .object({
      command: z.enum(['check', 'outcomes', 'simulate']),
      index: z.int().min(1),
      count: z.int().min(1).max(1_000_000),
      search: z.record(z.string(), z.string()),
    })
    .refine(({ index, count }) => index <= count),
});

function refuse(message: string): never {
  throw new InputError(printable(message));
}

function readShard(path: string): ShardFile {
  const report = parseJson(readTextFile(path, MAX_REPORT_BYTES), path, 'the report of a shard');
  const { data } = tagged.safeParse(report);
  if (!data) refuse(`${path}: this is not the report of a shard. Make one with --shard I/N --json.`);
  if (data.interrupted) refuse(`${path}: this shard was interrupted, so some of its runs are missing. Run it again.`);
  return { path, tag: data.shard, report };
}

/** Reads the reports of one search, in order. Each shard must be there exactly once. */
export function readShards(paths: readonly string[]): ShardFile[] {
  const files = paths.map(readShard);
  const first = files[0] as ShardFile;
  const byIndex = new Map<number, ShardFile>();
  for (const file of files) {
    const [ours, theirs] = [first, file].map(({ tag }) => ({
      command: tag.command,
      'number of shards': tag.count,
      ...tag.search,
    }));
    const differing = Object.entries(ours ?? {}).filter(([name, value]) => Reflect.get(theirs ?? {}, name) !== value);
    if (differing.length > 0) {
      refuse(
        `${file.path}: it is not of the same search as ${first.path}. They differ in: ${differing.map(([name]) => name).join(', ')}.`,
      );
    }
    const earlier = byIndex.get(file.tag.index);
    if (earlier)
      refuse(`${file.path}: shard ${file.tag.index}/${file.tag.count} is repeated; ${earlier.path} is the same one.`);
    byIndex.set(file.tag.index, file);
  }
  const { count } = first.tag;
  const missing = Array.from({ length: count }, (_, index) => index + 1).filter((index) => !byIndex.has(index));
  if (missing.length > 0)
    refuse(`${first.path}: shards of its search are missing: ${listed(missing.map((index) => `${index}/${count}`))}.`);
  return files.sort((a, b) => a.tag.index - b.tag.index);
}

/** The reports themselves, once each has the shape that its command gives. */
export function reportsIn<Report>(files: readonly ShardFile[], shape: z.ZodType): Report[] {
  return files.map(({ path, report }) => {
    const issue = shape.safeParse(report).error?.issues[0];
    return issue ? refuse(`${path}: ${issue.path.join('.')}: ${issue.message}.`) : (report as Report);
  });
}
