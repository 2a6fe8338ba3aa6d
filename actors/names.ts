/** Sets of names are kept as sorted arrays, so that equal sets make equal states. */
export function including<Name extends string>(names: readonly Name[], ...added: readonly Name[]): Name[] {
  return [...new Set([...names, ...added])].sort();
}

export function excluding(names: readonly string[], ...removed: readonly string[]): string[] {
  return names.filter((name) => !removed.includes(name));
}
