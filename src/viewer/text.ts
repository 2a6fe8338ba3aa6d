import { wrapped } from '../base/layout.ts';
import { printable } from '../base/printable.ts';
import type { Trace } from '../trace/trace.ts';
import { caption, foldedSequence, shortened } from './folding.ts';
import { type DrawnStep, titleOf } from './sequence.ts';

export const TEXT_SIGNATURE = 'novarace sequence diagram: ';

const ROOM = { steps: 1000, lanes: 24 };
const LANE_WIDTH = 4;
const LINE_WIDTH = 118;
const LEAST_CAPTION_WIDTH = 40;

function lifelines(count: number): string {
  return '|'.padEnd(LANE_WIDTH).repeat(count);
}

function arrow({ from, to, isLost }: DrawnStep, laneCount: number): string {
  const cells = [...lifelines(laneCount)];
  const [start, end] = [from * LANE_WIDTH, to * LANE_WIDTH];
  cells.fill('-', Math.min(start, end), Math.max(start, end));
  cells[start] = 'o';
  if (from !== to) cells[end - Math.sign(to - from)] = from < to ? '>' : '<';
  cells[end] = isLost ? 'x' : '*';
  return cells.join('');
}

function stepLines(step: DrawnStep, laneCount: number, gutter: number): string[] {
  const width = Math.max(LEAST_CAPTION_WIDTH, LINE_WIDTH - gutter - laneCount * LANE_WIDTH);
  return [
    caption(step),
    ...step.races.map((race) => `~~ RACE: ${race}`),
    ...step.violations.map((violation) => `!! VIOLATION of ${violation}`),
  ]
    .flatMap((text) => wrapped(printable(text), '   ', width))
    .map((line, index) =>
      index === 0
        ? `${`${step.number}  `.padStart(gutter)}${arrow(step, laneCount)}${line}`
        : `${' '.repeat(gutter)}${lifelines(laneCount)}${line}`,
    );
}

/** A sequence diagram in ASCII. Lane names are stacked, which keeps lanes narrow and leaves room for the words. */
export function renderText(trace: Trace): string {
  const { lanes, steps, omissions } = foldedSequence(trace, ROOM);
  const gutter = String(trace.events.length).length + 2;
  return [
    TEXT_SIGNATURE + printable(titleOf(trace)),
    '',
    ...lanes.map((name, lane) => ' '.repeat(gutter) + lifelines(lane) + printable(shortened(name, 80))),
    ...steps.flatMap((step) => stepLines(step, lanes.length, gutter)),
    '',
    'o sent the message, * took the step, x never got the message.',
    ...omissions,
    '',
  ].join('\n');
}
