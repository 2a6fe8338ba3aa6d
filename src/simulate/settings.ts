import type { Variant } from './variants.ts';

type Setting = Variant['vary'];

const MOST_NAMED = 3;
const ALTERNATIVES = new Intl.ListFormat('en-GB', { type: 'disjunction' });

/** Leaves out the section, unless the rest would be unclear among `names`. */
export function shortName(name: string, names: readonly string[]): string {
  const bare = (full: string): string => full.replace(/^(?!latency\.|faults\.)\w+\./, '');
  return names.filter((other) => bare(other) === bare(name)).length > 1 ? name : bare(name);
}

export function settingText(setting: Setting): string {
  const names = Object.keys(setting);
  return names.map((name) => `${shortName(name, names)}=${setting[name]}`).join(', ') || 'as given';
}

/** Names some of the settings by what sets them apart from the rest, as in "rate=1 or 5 (any workers)". */
export function groupText(some: readonly Setting[], all: readonly Setting[]): string {
  const valuesIn = (settings: readonly Setting[], name: string): unknown[] => [
    ...new Set(settings.map((setting) => setting[name])),
  ];
  const axes = Object.keys(all[0] ?? {}).map((name, _, names) => {
    const values = valuesIn(some, name);
    return {
      name: shortName(name, names),
      values,
      isFree: values.length > 1 && values.length === valuesIn(all, name).length,
    };
  });
  if (axes.reduce((combinations, { values }) => combinations * values.length, 1) > some.length) {
    const named = some.slice(0, MOST_NAMED).map(settingText).join('; ');
    return some.length > MOST_NAMED ? `${named}; and ${some.length - MOST_NAMED} more` : named;
  }
  const fixed = axes
    .filter(({ isFree }) => !isFree)
    .map(({ name, values }) => `${name}=${ALTERNATIVES.format(values.map(String))}`);
  const free = axes.filter(({ isFree }) => isFree).map(({ name }) => `any ${name}`);
  return `${fixed.join(', ')}${free.length > 0 ? ` (${free.join(', ')})` : ''}`;
}
