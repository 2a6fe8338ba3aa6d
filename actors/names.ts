/** Sets of names are kept as sorted arrays, so that equal sets make equal states. */
export function including<Name extends string>(names: readonly Name[], added: Name | readonly Name[]): Name[] {
  return [...new Set(names.concat(added))].sort();
}

export function excluding(names: readonly string[], removed: string | readonly string[]): string[] {
  if (typeof removed === 'string') return names.filter((name) => name !== removed);
  const gone = new Set(removed);
  return names.filter((name) => !gone.has(name));
}
