import { stringify } from 'csv-stringify/sync';
import type { OutputKind } from '../base/files.ts';
import { columns, wrapped } from '../base/layout.ts';
import { counted } from '../base/words.ts';
import type { Violation } from '../kernel/system.ts';
import type { SimulationCell } from './cells.ts';
import { estimateIn, estimateText, type Figure, hasMoves, measuresIn } from './measures.ts';
import { HARD_POLICIES } from './sample.ts';
import { groupText, shortName } from './settings.ts';
import type { SimulationReport } from './simulate.ts';
import { LEAST_RUNS } from './statistics.ts';

const CELLS_SIDE_BY_SIDE = 4;
const MOST_LIMITS = 12;

export function namesIn(cells: readonly SimulationCell[], field: 'vary' | 'failures' | 'violations'): string[] {
  return [...new Set(cells.flatMap((cell) => Object.keys(cell[field])))];
}

function countIn(cell: SimulationCell, field: 'failures' | 'violations', name: string): number {
  return Object.hasOwn(cell[field], name) ? (cell[field][name] as number) : 0;
}

const failuresIn = ({ failures }: SimulationCell): number =>
  Object.values(failures).reduce((sum, count) => sum + count, 0);

/** A row for each setting and measure, and a column for each cell. */
export function rowsOf(cells: readonly SimulationCell[], all: readonly SimulationCell[] = cells): string[][] {
  const row = (title: string, text: (cell: SimulationCell) => string): string[] => [title, ...cells.map(text)];
  // A drain alone has no time to ACTIVE.
  const isBlank = (measure: Figure): boolean =>
    hasMoves(all) && measure.endsWith('_to_active') && all.every((cell) => estimateIn(cell, measure).value === null);
  const [failureRate = [], ...others] = measuresIn(all)
    .filter(({ measure }) => !isBlank(measure))
    .map((style) => row(style.title, (cell) => estimateText(estimateIn(cell, style.measure), style)));
  return [
    ...namesIn(all, 'vary').map((name, _, names) => row(shortName(name, names), ({ vary }) => String(vary[name]))),
    failureRate,
    ...namesIn(all, 'failures').map((cause) =>
      row(`  ${cause}`, (cell) => `${countIn(cell, 'failures', cause)} of ${cell.servers}`),
    ),
    ...(all.some(failuresIn)
      ? [
          row('failures that no order avoids', (cell) => `${cell.unavoidable} of ${cell.servers}`),
          row('other failures, as from races', (cell) => `${failuresIn(cell) - cell.unavoidable} of ${cell.servers}`),
        ]
      : []),
    ...others,
    ...namesIn(all, 'violations').map((name) =>
      row(`runs violating ${name}`, (cell) =>
        cell.unchecked?.includes(name) ? 'not checked' : `${countIn(cell, 'violations', name)} of ${cell.runs}`,
      ),
    ),
  ];
}

/** What was run, and how to read the figures. */
export function methodOf({ seed, cells }: SimulationReport): string {
  const { runs = 0 } = cells[0] ?? {};
  const sizes = [...new Set(cells.map((cell) => Math.round(cell.servers / (runs || 1))))];
  const noun = hasMoves(cells) ? 'server' : 'boot';
  const size =
    sizes.length > 1 ? `${Math.min(...sizes)} to ${counted(Math.max(...sizes), noun)}` : counted(sizes[0] ?? 0, noun);
  const each = cells.length > 1 ? ' for each setting, on the same seeds' : '';
  const intervals =
    runs < LEAST_RUNS
      ? `Confidence intervals need ${LEAST_RUNS} runs or more.`
      : 'Brackets hold 95% confidence intervals.';
  return `${counted(runs, 'timed run')} of ${size}${each} (seed ${seed}). ${intervals}`;
}

function startNote({ property, message }: Violation): string {
  const later = HARD_POLICIES.includes(property)
    ? 'A run counts against it only if a server that it boots or moves breaks it.'
    : 'It hides any later violation of that property, so none is counted.';
  return `${property} is violated before any request: ${message}. That is no race. ${later}`;
}

/** What does not fit and why, with the settings in which that is so. */
function limitNotes(cells: readonly SimulationCell[]): string[] {
  const all = cells.map(({ vary }) => vary);
  const reasons = [...new Set(cells.flatMap(({ limits }) => limits?.reasons ?? []))];
  const notes = reasons.slice(0, MOST_LIMITS).map((reason) => {
    const some = cells.filter(({ limits }) => limits?.reasons.includes(reason)).map(({ vary }) => vary);
    return some.length < all.length ? `With ${groupText(some, all)}: ${reason}` : reason;
  });
  const left = reasons.length - notes.length;
  return left > 0 ? [...notes, `--json has ${counted(left, 'more such limit')}, under "limits".`] : notes;
}

export function notesOf({
  cells,
  comparison,
  already_violated,
  assumptions,
  interrupted,
  shard,
}: SimulationReport): string[] {
  return [
    ...limitNotes(cells),
    ...(comparison ? [comparison.summary] : []),
    ...already_violated.map(startNote),
    ...(interrupted ? ['The simulation was interrupted.'] : []),
    ...(shard
      ? [`This is shard ${shard.index} of ${shard.count}. "novarace merge" joins the shards' --json reports.`]
      : []),
    assumptions,
  ];
}

export function simulationLines(report: SimulationReport): string[] {
  const { cells } = report;
  const tables = Array.from({ length: Math.ceil(cells.length / CELLS_SIDE_BY_SIDE) }, (_, index) =>
    columns(rowsOf(cells.slice(index * CELLS_SIDE_BY_SIDE, (index + 1) * CELLS_SIDE_BY_SIDE), cells)),
  );
  return [
    ...wrapped(`${report.scenario}: ${methodOf(report)}`),
    ...tables.flatMap((table) => ['', ...table]),
    '',
    ...notesOf(report).flatMap((note) => wrapped(note)),
  ];
}

const TOTALS = ['runs', 'servers', 'active', 'error', 'conflicts', 'reschedules'] as const;

/** A row for each cell. Text that a spreadsheet would run as a formula is escaped. */
export function simulationCsv({ cells }: SimulationReport): string {
  const [settings, causes, properties] = [
    namesIn(cells, 'vary'),
    namesIn(cells, 'failures'),
    namesIn(cells, 'violations'),
  ];
  const measures = measuresIn(cells).map(({ measure }) => measure);
  const heading = [
    ...settings,
    ...TOTALS,
    ...measures.flatMap((measure) => [measure, `${measure}_low`, `${measure}_high`]),
    ...causes.map((cause) => `failures: ${cause}`),
    ...properties.map((name) => `violations: ${name}`),
    'unavoidable',
  ];
  const rows = cells.map((cell) => [
    ...settings.map((name) => cell.vary[name]),
    ...TOTALS.map((name) => cell[name]),
    ...measures.map((measure) => estimateIn(cell, measure)).flatMap(({ value, low, high }) => [value, low, high]),
    ...causes.map((cause) => countIn(cell, 'failures', cause)),
    ...properties.map((name) => (cell.unchecked?.includes(name) ? null : countIn(cell, 'violations', name))),
    cell.unavoidable,
  ]);
  const asText = (value: string): string => (/^[=+\-@\t\r]/.test(value) ? `'${value}` : value);
  return stringify([heading, ...rows], { cast: { boolean: String, string: asText } });
}

export const SIMULATION_CSV: OutputKind = { name: "a simulation's CSV", mark: new RegExp(TOTALS.join(',')) };
