import type { Measure, SimulationCell } from './cells.ts';
import type { Estimate } from './intervals.ts';

const UTILISATION = 'utilisation: ';

/** A key of a cell, or one of its `utilisation` as the CSV heads it. */
export type Figure = Measure | `${typeof UTILISATION}${string}`;

export interface MeasureStyle {
  readonly measure: Figure;
  readonly title: string;
  readonly unit: '%' | ' s' | '';
}

/** The measures as every output names them, in order. */
const MEASURES: readonly MeasureStyle[] = [
  { measure: 'failure_rate', title: 'servers that fail', unit: '%' },
  { measure: 'error_rate', title: 'servers left in ERROR', unit: '%' },
  { measure: 'hard_policy_violation_rate', title: 'runs that break a hard policy', unit: '%' },
  { measure: 'soft_policy_violation_rate', title: 'runs that break a soft policy', unit: '%' },
  { measure: 'conflicts_per_claim', title: 'conflicts per granted claim', unit: '' },
  { measure: 'reschedules_per_server', title: 'reschedules per server', unit: '' },
  { measure: 'median_seconds_to_active', title: 'time to ACTIVE, median', unit: ' s' },
  { measure: 'p95_seconds_to_active', title: 'time to ACTIVE, 95th percentile', unit: ' s' },
  { measure: 'median_seconds_to_move', title: 'time for a move, median', unit: ' s' },
  { measure: 'p95_seconds_to_move', title: 'time for a move, 95th percentile', unit: ' s' },
  { measure: 'seconds_for_all_moves', title: 'time for all moves, mean', unit: ' s' },
  { measure: 'unevenness', title: 'spread of host RAM fill (std. dev.)', unit: '%' },
];

const UNKNOWN: Estimate = { value: null, low: null, high: null };

export function estimateIn(cell: SimulationCell, figure: Figure): Estimate {
  const isShare = figure.startsWith(UTILISATION);
  return (isShare ? cell.utilisation?.[figure.slice(UTILISATION.length)] : cell[figure as Measure]) ?? UNKNOWN;
}

export const hasMoves = (cells: readonly SimulationCell[]): boolean => cells.some((cell) => cell.seconds_for_all_moves);

/** Those that the cells have. */
export function measuresIn(cells: readonly SimulationCell[]): MeasureStyle[] {
  const shares = new Set(cells.flatMap(({ utilisation = {} }) => Object.keys(utilisation)));
  return [
    ...MEASURES.filter(({ measure }) => cells.some((cell) => measure in cell)),
    ...[...shares].map(
      (name): MeasureStyle => ({ measure: `${UTILISATION}${name}`, title: `in use at the end: ${name}`, unit: '%' }),
    ),
  ];
}

export const unitOf = (measure: Measure): MeasureStyle['unit'] =>
  MEASURES.find((style) => style.measure === measure)?.unit ?? '';

export const amountText = (amount: number, unit: MeasureStyle['unit']): string =>
  (unit === '%' ? amount * 100 : amount).toFixed(unit === '' ? 2 : 1);

export function estimateText({ value, low, high }: Estimate, { unit }: MeasureStyle): string {
  const number = (amount: number): string => amountText(amount, unit);
  if (value === null) return '-';
  return `${number(value)}${unit}${low === null || high === null ? '' : ` (${number(low)}-${number(high)})`}`;
}
