import { readFileSync } from 'node:fs';

/** The records of one vector file in this folder. A scenario that does not say otherwise was recorded cold. */
export function readVectors<Vector = { id: string; input: unknown; expected: unknown }>(
  name: 'rank' | 'capacity' | 'sequential' | 'parallel' | 'more-races' | 'releases' | `${'moves' | 'resources'}-${string}`,
): Vector[] {
  const text = readFileSync(new URL(`${name}.jsonl`, import.meta.url), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
.map((vector) => (vector.scenario ? { ...vector, scenario: { scheduler_cache: 'cold', ...vector.scenario } } : vector));
}
