import { isDeepStrictEqual } from 'node:util';
import { quoted } from '../../base/printable.ts';
import { at, errorAt, type Place } from './sheet.ts';

/** Joins the copies of each thing, which may differ in the fields they have but not in their values. */
export function merge<Item extends { readonly place: Place }>(
  what: string,
  items: readonly Item[] | undefined,
  keyOf: (item: Item) => string,
): Map<string, Item> {
  const merged = new Map<string, Item>();
  const copies = new Map<string, Item[]>();
  for (const item of items ?? []) {
    const key = keyOf(item);
    const whole = merged.get(key) ?? { ...item };
    const sources = copies.get(key) ?? [item];
    for (const field of Object.keys(item) as (keyof Item & string)[]) {
      const value = item[field];
      if (value === undefined || field === 'place' || field === 'origin') continue;
      if (whole[field] === undefined) {
        whole[field] = value;
        sources.push(item);
      } else if (value !== whole[field] && !isDeepStrictEqual(value, whole[field])) {
        const { place } = sources.find((source) => source[field] !== undefined) ?? whole;
        const label = field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
        const show = (shown: unknown): string => JSON.stringify(shown).slice(0, 120);
        throw errorAt(
          item.place,
          `${what} ${quoted(key)} has ${label} ${show(value)} here, but ${show(whole[field])} at ${at(place)}. ` +
            'Keep one of the two, or collect both again.',
        );
      }
    }
    merged.set(key, whole);
    copies.set(key, sources);
  }
  return merged;
}
