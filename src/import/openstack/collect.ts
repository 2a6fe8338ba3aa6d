import { InputError } from '../../base/errors.ts';
import type { TextFile } from '../../base/files.ts';
import { Cells } from './cells.ts';
import { holdsConf, readingsOf } from './forms.ts';
import { commandFor, isForeignCommand, isTrait, type Kind, OF_ONE_PROVIDER } from './kinds.ts';
import type { Notes } from './notes.ts';
import { type Entry, hostHeading, type Origin, READERS } from './records.ts';
import { sectionsOf } from './session.ts';
import {
  expectedKind,
  type Reading,
  Refusal,
  type Row,
  type Section,
  type Sheet,
  stemOf,
  Unused,
  unknownColumns,
} from './sheet.ts';

/** The rows of all files, copies included. A kind that no file holds is absent. */
export type Collected = { [Of in Kind]?: Entry<Of>[] } & {
  /** The lists that have no rows, and so no columns to tell their kind by. */
  readonly empty: { readonly kind: Kind | undefined; readonly origin: Origin }[];
};

const PAGE_ROWS = 1000;

/** What a sheet describes: all of its kind or, going by its file's name, one provider, host or group. */
function subjectOf({ kind, isList }: Refusal['sheet'], { path, command }: Section): string {
  return isList && !OF_ONE_PROVIDER.includes(kind) ? `${kind}` : `${kind} ${stemOf(path)} ${command}`;
}

/** Why a sheet with the columns of its kind is of no use all the same. */
function whyUnused({ kind, isList }: Sheet, rows: readonly Row[], section: Section): Unused | undefined {
  const [first] = rows;
  if (!first) return undefined;
  const texts = (key: string): string[] => rows.map(({ cells }) => String(cells.get(key) ?? '').trim());
  if (kind === 'server' && !isList)
    return new Unused(first, `one server's details are not read. ${commandFor('server')} is.`);
  if (kind === 'server' && !rows.some((row) => new Cells(row).has(hostHeading(new Cells(row))))) {
    const nova = '"nova list --all-tenants --fields name,status,host,flavor:original_name,image"';
    const advice = /\bnova /.test(section.command) ? nova : `${commandFor('server')} or ${nova}`;
    return new Unused(first, `this server list has no "Host" column. Print it with ${advice}.`);
  }
  if (kind === 'service' && texts('binary').every((binary) => /^(cinder|manila)-/.test(binary))) {
    return new Unused(first, "these services are not Nova's.");
  }
  const names = kind === 'trait' ? texts('name').map((name) => name.toUpperCase()) : undefined;
  // The list of resource classes looks the same.
  if (names && (!names.some(isTrait) || names.includes('VCPU'))) {
    return unknownColumns(['name'], first, expectedKind(section));
  }
  return undefined;
}

class Collector {
  readonly collected: Collected = { empty: [] };
  readonly unused: Unused[] = [];
  /** The sections that were read, by subject. */
  private readonly read = new Map<string, Section[]>();
  private readonly refused: { error: InputError; subject: string; section: Section }[] = [];
  private readonly notes: Notes;

  constructor(notes: Notes) {
    this.notes = notes;
  }

  private addRows<Of extends Kind>(kind: Of, rows: readonly Row[], origin: Origin): void {
    const entries = rows.flatMap((row) => {
      const fields = READERS[kind](new Cells(row).unwrapped(/^(id|uuid|parentprovideruuid)$/), this.notes);
      return fields ? { ...fields, place: { path: row.path, line: row.line }, origin } : [];
    });
    const all: Entry<Of>[] = (this.collected as { [Each in Kind]?: Entry<Each>[] })[kind] ?? [];
    for (const entry of entries) all.push(entry);
    Object.assign(this.collected, { [kind]: all });
  }

  private addEmpty(kind: Kind | undefined, { path, line, command }: Section): void {
    this.collected.empty.push({ kind, origin: { path, line, command, caption: '' } });
    if (kind) Object.assign(this.collected, { [kind]: this.collected[kind] ?? [] });
    // Many providers have no traits, or no inventory, and a session may hold much else.
    if (!command && !OF_ONE_PROVIDER.includes(kind)) this.notes.add('there are no rows in {}.', path);
  }

  private addSheet(sheet: Sheet, section: Section): void {
    const { path, line, command } = section;
    const rows = [...sheet.rows];
    const unused = whyUnused(sheet, rows, section);
    if (unused) throw unused;
    if (rows.length === 0) this.addEmpty(sheet.kind, section);
    this.addRows(sheet.kind, rows, { path, line, command, caption: sheet.caption?.trim() ?? '' });
    if (sheet.continues || (rows.length === PAGE_ROWS && sheet.kind !== 'provider')) {
      this.notes.add(
        `{} may be only the first page, as the API returns ${PAGE_ROWS} rows at a time. Ask for the rest with --marker and the last ID, or with --offset for server groups.`,
        path,
      );
    }
    const subject = subjectOf(sheet, section);
    // Two are enough to find one that is not a given section.
    const known = this.read.get(subject) ?? [];
    this.read.set(subject, known.includes(section) ? known : [...known, section].slice(0, 2));
  }

  private reject(error: unknown, sheet: Refusal['sheet'], section: Section): void {
    if (!(error instanceof InputError)) throw error;
    if (!(error instanceof Unused)) this.refused.push({ error, subject: subjectOf(sheet, section), section });
    // Banners, and what other programs print, are no listings that anyone meant to give.
    else if (error.isListing || /^(openstack|nova|curl) /.test(section.command)) this.unused.push(error);
  }

  private addReading(reading: Reading, section: Section): void {
    try {
      if (reading instanceof InputError) throw reading;
      this.addSheet(reading, section);
    } catch (error) {
      this.reject(
        error,
        reading instanceof Refusal ? reading.sheet : reading instanceof Unused ? {} : reading,
        section,
      );
    }
  }

  addSection(section: Section): void {
    if (holdsConf(section)) return;
    const { command, lines } = section;
    const readings = [...readingsOf(section)];
    if (readings[0] && isForeignCommand(command)) {
      readings[0] = new Unused(section, 'the output of this command is not one of the listings that are imported.');
    }
    for (const reading of readings) this.addReading(reading, section);
    if (readings.length > 0) return;
    const kind = expectedKind(section);
    const printsNothing = lines.every((line) => line.trim() === '') && (/[|>]|\b(show|for)\b/.test(command) || !kind);
    if (command ? kind && !printsNothing : !printsNothing) this.addEmpty(kind, section);
  }

  finish(): void {
    for (const { error, subject, section } of this.refused) {
      const copy = this.read.get(subject)?.find((other) => other !== section);
      if (copy === undefined) throw error;
      this.notes.add(`${error.message} It was skipped, and ${copy.path} was read instead.`);
    }
    for (const { message } of this.unused) this.notes.add(`${message} It was skipped.`);
  }
}

/** `isAll` says that there are no other files to import, so that finding nothing of use is an error. */
export function collect(files: readonly TextFile[], isAll: boolean, notes: Notes): Collected {
  const collector = new Collector(notes);
  for (const section of files.flatMap(sectionsOf)) collector.addSection(section);
  collector.finish();
  const { collected, unused } = collector;
  const { empty: _, ...lists } = collected;
  if (isAll && unused[0] && Object.values(lists).every(({ length }) => length === 0)) throw unused[0];
  return collected;
}
