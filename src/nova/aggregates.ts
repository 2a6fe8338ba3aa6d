import type { Aggregate } from './views.ts';

type PooledMetadata = ReadonlyMap<string, ReadonlySet<string>>;

const pooledByHost = new WeakMap<readonly Aggregate[], PooledMetadata>();
const NO_METADATA: PooledMetadata = new Map();

/** Each key's values over all of a host's aggregates, split on commas. The array must not change afterwards. */
export function pooledMetadata(aggregates: readonly Aggregate[]): PooledMetadata {
  if (aggregates.length === 0) return NO_METADATA;
  const known = pooledByHost.get(aggregates);
  if (known) return known;
  const pooled = new Map<string, Set<string>>();
  for (const { metadata } of aggregates) {
    for (const [key, text] of Object.entries(metadata)) {
      const values = pooled.get(key) ?? new Set();
      for (const value of text.split(',')) values.add(value.trim());
      pooled.set(key, values);
    }
  }
  pooledByHost.set(aggregates, pooled);
  return pooled;
}

/** The smallest number that the aggregates give an option. One unparsable value discards them all. */
export function overriddenOption(
  aggregates: readonly Aggregate[],
  option: string,
  configured: number,
  parse: (text: string) => number,
): number {
  let smallest = Number.POSITIVE_INFINITY;
  for (const { metadata } of aggregates) {
    const text = metadata[option];
    if (text !== undefined) smallest = Math.min(smallest, parse(text));
  }
  return Number.isFinite(smallest) ? smallest : configured;
}

/** Whether any of the aggregates sets a weigher's multiplier. */
export function setsMultiplier(aggregates: readonly Aggregate[]): boolean {
  for (const { metadata } of aggregates) {
    for (const key in metadata) if (key.endsWith('_weight_multiplier')) return true;
  }
  return false;
}
