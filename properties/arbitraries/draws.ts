import fc from 'fast-check';

/** Mostly `usual`, which is also what a failure shrinks to. `odds` is how many times likelier that is than `rare`. */
export function mostly<Usual, Rare>(usual: Usual, odds: number, rare: fc.Arbitrary<Rare>): fc.Arbitrary<Usual | Rare> {
  return fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant(usual), weight: odds },
    { arbitrary: rare, weight: 1 },
  );
}

export function seldom<const Value>(odds: number, ...values: Value[]): fc.Arbitrary<Value | undefined> {
  return mostly(undefined, odds, fc.constantFrom(...values));
}

/** Refers to a host, server or group by position, so that it stays valid while the list that it points into shrinks. */
export const position: fc.Arbitrary<number> = mostly(0, 1, fc.nat(59));

/** With `minLength: 1`, fast-check would never try an array without its last item. */
export function oneOrMore<Item>(item: fc.Arbitrary<Item>, maxLength: number): fc.Arbitrary<Item[]> {
  return fc.array(item, { maxLength, size: 'max' }).filter((items) => items.length > 0);
}

export function at<Item>(items: readonly Item[], index: number): Item {
  return items[index % items.length] as Item;
}

export function withoutUndefined<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}
