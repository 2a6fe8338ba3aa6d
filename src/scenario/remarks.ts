// Warnings that several flavors or servers may share, each of which is given once for all of them.

import { quoted } from '../base/printable.ts';
import { listed } from '../base/words.ts';
import type { Path } from './problems.ts';

export type Warning = readonly [Path, string];

export interface Owner {
  readonly kind: 'flavor' | 'server' | 'aggregate';
  readonly name: string;
}

/** Reads as `opening`, the owners, and then `rest`. */
export interface Remark {
  readonly path: Path;
  readonly opening: string;
  readonly owner?: Owner;
  readonly rest: string;
}

const MOST_OWNERS = 4;

/** A user's setting as messages show it. */
export const assignment = (name: string, value: string): string => quoted(`${name}=${value}`);

/** One more server with the same image is no news, but one more flavor is. */
export const identityOf = ({ opening, owner, rest }: Remark): string =>
  JSON.stringify([opening, owner?.kind === 'server' ? undefined : owner, rest]);

/** Joins those that differ only in their owners. Each is placed where its first owner has it. */
export function joined(remarks: Iterable<Remark>): { path: Path; subject: string; rest: string }[] {
  const alike = new Map<string, { first: Remark; names: Set<string> }>();
  for (const remark of remarks) {
    const key = JSON.stringify([remark.opening, remark.owner?.kind, remark.rest]);
    const entry = alike.get(key) ?? { first: remark, names: new Set<string>() };
    if (remark.owner) entry.names.add(remark.owner.name);
    alike.set(key, entry);
  }
  return [...alike.values()].map(({ first: { path, opening, owner, rest }, names }) => {
    const owners = owner
      ? ` ${owner.kind}${names.size > 1 ? 's' : ''} ${listed([...names].map(quoted), MOST_OWNERS)}`
      : '';
    return { path, subject: opening + owners, rest };
  });
}

export const asWarnings = (remarks: Iterable<Remark>): Warning[] =>
  joined(remarks).map(({ path, subject, rest }) => [path, subject + rest]);
