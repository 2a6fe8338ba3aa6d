/** Sets of names are kept as sorted arrays, so that equal sets make equal states. */
export function including<Name extends string>(names: readonly Name[], added: Name | readonly Name[]): Name[] {
  if (typeof added === 'string') return names.includes(added) ? names.toSorted() : [...names, added].sort();
  return [...new Set([...names, ...added])].sort();
}

export function excluding(names: readonly string[], removed: string | readonly string[]): string[] {
  if (typeof removed === 'string') return names.filter((name) => name !== removed);
  const gone = new Set(removed);
  return names.filter((name) => !gone.has(name));
}
