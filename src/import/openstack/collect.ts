import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { quoted } from '../../base/printable.ts';
import { Cells } from './cells.ts';
import { sectionsOf, sheetsOf, type TextFile } from './forms.ts';
import type { Kind } from './kinds.ts';
import type { Notes } from './notes.ts';
import { type Entry, READERS } from './records.ts';
import { at, errorAt, type Place, Refusal, type Section, type Sheet } from './sheet.ts';

/** The rows of all files, copies included. A kind that no file holds is absent. */
export type Collected = { [Of in Kind]?: Entry<Of>[] };

const PAGE_ROWS = 1000;

export function stemOf(path: string): string {
  return basename(path).replace(/(\.(wrapped|table|value|txt|out|log|json|ya?ml|csv|tsv))+$/i, '');
}

/** What a sheet describes: all of its kind or, going by its file's name, one provider, host or group. */
function subjectOf({ kind, isList }: Refusal['sheet'], { path, command }: Section): string {
  return isList && kind !== 'inventory' && kind !== 'usage' ? `${kind}` : `${kind} ${stemOf(path)} ${command}`;
}

function addSheet<Of extends Kind>(collected: Collected, kind: Of, sheet: Sheet, command: string): number {
  const entries = Array.from(sheet.rows, (row) => ({
    ...READERS[kind](new Cells(row)),
    place: { path: row.path, line: row.line },
    command,
  }));
  const all: Entry<Of>[] = collected[kind] ?? [];
  for (const entry of entries) all.push(entry);
  Object.assign(collected, { [kind]: all });
  return entries.length;
}

export function collect(files: readonly TextFile[], notes: Notes): Collected {
  const collected: Collected = {};
  const read = new Map<string, string>();
  const refused: { error: InputError; subject: string }[] = [];
  for (const file of files) {
    const sections = sectionsOf(file);
    if (sections.length === 0) notes.add('{} holds no rows.', file.path);
    for (const section of sections) {
      let current: Sheet | undefined;
      let rows = 0;
      try {
        for (current of sheetsOf(section)) {
          const count = addSheet(collected, current.kind, current, section.command);
          rows += count;
          if (current.continues || (count === PAGE_ROWS && current.kind !== 'provider')) {
            notes.add(
              `{} may be only the first page, as the API returns ${PAGE_ROWS} rows at a time. For servers, add --limit -1.`,
              file.path,
            );
          }
          if (!read.has(subjectOf(current, section))) read.set(subjectOf(current, section), file.path);
        }
        if (rows === 0) notes.add('{} holds no rows.', file.path);
      } catch (error) {
        // After a good sheet, the rest of the file is not a copy of anything.
        if (!(error instanceof InputError) || rows > 0) throw error;
        refused.push({ error, subject: subjectOf(error instanceof Refusal ? error.sheet : (current ?? {}), section) });
      }
    }
  }
  for (const { error, subject } of refused) {
    const copy = read.get(subject);
    if (copy === undefined) throw error;
    notes.add(`${error.message} It was skipped, and ${copy} was read instead.`);
  }
  return collected;
}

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
      if (value === undefined || field === 'place' || field === 'command') continue;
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
