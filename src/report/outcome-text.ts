import { columns } from '../base/layout.ts';
import { listed } from '../base/words.ts';
import type { Amounts } from '../nova/views.ts';
import { STANDARD_CLASSES } from '../resources/capacity.ts';
import type { HostOutcome, MigrationOutcome, Outcome, ServerOutcome } from '../trace/outcome.ts';
import { cellSet, cpuSet, isTrackedAlike, placeText } from './hardware-text.ts';

function statusText(server: ServerOutcome): string {
  const { status, host, fault, cells } = server;
  const place = cells ? ` (${placeText(server)})` : '';
  return `${status}${host === null ? '' : ` on ${host}`}${place}${fault === null ? '' : ` (${fault})`}`;
}

function migrationText({ type, status, source, dest }: MigrationOutcome): string {
  return `${type} ${source === null ? '' : `from ${source} `}${dest === null ? '' : `to ${dest} `}(${status})`;
}

/** All that an outcome says of a server. */
export function serverText(server: ServerOutcome): string {
  const { flavor, migrations = [] } = server;
  return [statusText(server) + (flavor ? ` as ${flavor}` : ''), ...migrations.map(migrationText)].join(', ');
}

export const furtherClasses = (amounts: Amounts): string[] =>
  Object.keys(amounts).filter((name) => !STANDARD_CLASSES.some((each) => each === name));

/** The CPUs and further classes that are in use. With dedicated CPUs alone, the shared ones go unmentioned. */
export function unitsIn(amounts: Amounts): string[] {
  const { VCPU, PCPU } = amounts;
  return [
    ...(VCPU || (VCPU === 0 && !PCPU) ? [`${VCPU} vCPU`] : []),
    ...furtherClasses(amounts).flatMap((name) => (amounts[name] ? `${amounts[name]} ${name}` : [])),
  ];
}

export function amountsText(amounts: Amounts): string {
  if (!Object.values(amounts).some(Boolean)) return 'nothing';
  return [...unitsIn(amounts), `${amounts.MEMORY_MB} MB`, `${amounts.DISK_GB} GB`].join(' ');
}

/** All that an outcome with moves says of a host. Its tracker is mentioned where it disagrees with Placement. */
export function hostText(host: HostOutcome): string {
  const { allocated, failed_builds, guests = [], tracked = allocated } = host;
  return [
    guests.length === 0 ? 'no guest' : `${guests.length > 1 ? 'guests' : 'guest'} ${guests.join(' and ')}`,
    `${amountsText(allocated)} allocated`,
    ...(isTrackedAlike(host) ? [] : [`${amountsText(tracked)} tracked`]),
    ...(failed_builds > 0 ? [`failed_builds ${failed_builds}`] : []),
  ].join(', ');
}

const hasMoves = ({ refused }: Outcome): boolean => refused !== undefined;

const MOST_PARTS = 12;

/** An outcome with moves, as a line for each server and host, and one for the refusals. */
function partsOf({ servers, hosts, refused = [] }: Outcome): string[] {
  return [
    ...Object.entries(servers).map(([name, server]) => `${name} ${serverText(server)}`),
    ...Object.entries(hosts).map(([name, host]) => `${name} has ${hostText(host)}`),
    ...(refused.length > 0 ? [`refused: ${refused.join(', ')}`] : []),
  ];
}

function cutShort(parts: readonly string[]): string[] {
  const more = parts.length - MOST_PARTS;
  return more > 1 ? [...parts.slice(0, MOST_PARTS - 1), `... and ${more} more`, ...parts.slice(-1)] : [...parts];
}

/** A list of outcomes, each after its count. With moves each takes several lines, and what all share is said once. */
export function countedOutcomes(entries: readonly { readonly outcome: Outcome; readonly count: number }[]): string[] {
  const after = (count: number | string, lines: readonly string[]): string[] =>
    lines.map((line, index) => `${String(index === 0 ? count : '').padStart(7)}  ${line}`);
  if (!entries.some(({ outcome }) => hasMoves(outcome)))
    return entries.flatMap(({ outcome, count }) => after(count, [outcomeLine(outcome)]));
  const parts = entries.map(({ outcome }) => new Set(partsOf(outcome)));
  const shared = new Set([...(parts[0] ?? [])].filter((part) => parts.every((each) => each.has(part))));
  const common = cutShort([...shared]);
  if (entries.length === 1) return after(entries[0]?.count ?? 0, common);
  return [
    ...entries.flatMap(({ count }, index) => {
      const own = [...(parts[index] ?? [])].filter((part) => !shared.has(part));
      return after(count, own.length > 0 ? own : ['nothing refused']);
    }),
    ...after('in all', common),
  ];
}

/** An outcome on one line. Without moves, hosts are mentioned by their CPUs, further classes and failed builds, where leaks show. */
export function outcomeLine(outcome: Outcome): string {
  if (hasMoves(outcome)) return cutShort(partsOf(outcome)).join('; ');
  const { servers, hosts } = outcome;
  const ofServers = Object.entries(servers).map(([name, server]) => `${name} ${statusText(server)}`);
  const ofHosts = Object.entries(hosts).flatMap(([name, { allocated, failed_builds }]) => {
    const isUsed = ['VCPU', ...furtherClasses(allocated)].some((each) => allocated[each]);
    const failed = failed_builds > 0 ? [`${failed_builds} failed`] : [];
    return isUsed || failed_builds > 0 ? [name, ...unitsIn(allocated), ...failed].join(' ') : [];
  });
  return `${listed(ofServers, 12) || 'no servers'}  [${listed(ofHosts, 8) || 'hosts empty'}]`;
}

/** One outcome after a label. With moves it is too long for one line. */
export function outcomeLines(label: string, outcome: Outcome): string[] {
  if (!hasMoves(outcome)) return [`${label}: ${outcomeLine(outcome)}`];
  return [`${label}:`, ...cutShort(partsOf(outcome)).map((part) => `  ${part}`)];
}

const MOST_ROWS = 40;

function capped(rows: readonly string[][], noun: string): string[] {
  const more = rows.length - 1 - MOST_ROWS;
  return [
    ...columns(rows.slice(0, MOST_ROWS + 1)),
    ...(more > 0 ? [`... and ${more} more ${noun}; --json has them all`] : []),
  ];
}

/** The columns `cells` and `pins`, as far as any of the servers has them. */
export function placeColumns(servers: readonly ServerOutcome[]): [string[], (server: ServerOutcome) => string[]] {
  const keys = (['cells', 'pins'] as const).filter((key) => servers.some((server) => server[key]));
  return [keys, (server) => keys.map((key) => (key === 'cells' ? cellSet : cpuSet)(server[key] ?? []) || '-')];
}

export function outcomeTables(outcome: Outcome): string[] {
  const { servers, hosts, refused = [] } = outcome;
  const ifMoves = (...cells: string[]): string[] => (hasMoves(outcome) ? cells.map((cell) => cell || '-') : []);
  const [places, placeOf] = placeColumns(Object.values(servers));
  const further = new Set(Object.values(hosts).flatMap(({ allocated }) => furtherClasses(allocated)));
  const classes = [...STANDARD_CLASSES, ...further];
  const serverRows = Object.entries(servers).map(([name, server]) => {
    const { status, host, fault, flavor, migrations = [] } = server;
    const ofMoves = ifMoves(flavor ?? '', migrations.map(migrationText).join(', '));
    return [name, status, host ?? '-', ...placeOf(server), fault ?? '-', ...ofMoves];
  });
  const hostRows = Object.entries(hosts).map(
    ([name, { allocated, failed_builds, guests = [], tracked = allocated }]) => [
      ...[name, ...classes.map((each) => allocated[each] ?? '-'), failed_builds].map(String),
      ...ifMoves(amountsText(tracked), listed(guests)),
    ],
  );
  const serverHeading = ['server', 'status', 'host', ...places, 'fault', ...ifMoves('flavor', 'migrations')];
  return [
    ...capped([serverHeading, ...serverRows], 'servers'),
    '',
    ...capped([['host', ...classes, 'failed_builds', ...ifMoves('tracked', 'guests')], ...hostRows], 'hosts'),
    ...(refused.length > 0 ? ['', `Refused: ${listed(refused, MOST_ROWS)}.`] : []),
  ];
}
