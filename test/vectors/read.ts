import { readFileSync } from 'node:fs';

/** The records of one vector file in this folder. */
export function readVectors<Vector = { id: string; input: unknown; expected: unknown }>(
  name: 'rank' | 'capacity' | 'sequential' | 'parallel' | 'more-races',
): Vector[] {
  const text = readFileSync(new URL(`${name}.jsonl`, import.meta.url), 'utf8');
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
