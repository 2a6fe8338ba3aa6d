import { parseInteger } from './numbers.ts';

/** No machine has this many, and a range is written out. */
const HIGHEST_CPU = 65_535;

/** The CPUs of a set such as `0-7,^4,12`, in order, or `undefined` if it is malformed. */
export function parseCpuSet(text: string): number[] | undefined {
  const [included, excluded] = [new Set<number>(), new Set<number>()];
  for (const rule of text.split(',').map((each) => each.trim())) {
    if (rule === '') continue;
    const [first = Number.NaN, last = first, extra] = rule.replace(/^\^/, '').split('-').map(parseInteger);
    if (extra !== undefined || !(first <= last && last <= HIGHEST_CPU)) return undefined;
    for (let cpu = first; cpu <= last; cpu++) (rule.startsWith('^') ? excluded : included).add(cpu);
  }
  return [...included].filter((cpu) => !excluded.has(cpu)).sort((a, b) => a - b);
}
