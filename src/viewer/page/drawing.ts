import type { StepView } from './data.ts';
import { svg } from './dom.ts';
import type { Layout, Place } from './rows.ts';
import { hueOf, isBystander, marks, run, stepAt } from './run.ts';

/** The part of the diagram to draw, in pixels. */
interface Frame {
  readonly top: number;
  readonly bottom: number;
  /** Of each lane. */
  readonly centres: readonly number[];
}

interface End {
  readonly x: number;
  readonly y: number;
  readonly isFolded: boolean;
}

interface Message {
  /** The step that receives it. */
  readonly step: StepView;
  readonly from: End;
  readonly to: End;
}

/** Room on the left of the lanes for the brackets that join a race's two steps. */
export const BRACKET_ROOM = 22;
const DOT = 4;
const HEAD = 7;
const LONG_FLIGHT = 200;
const MOST_LONG_FLIGHTS = 14;

function laneX(lane: number, centres: readonly number[]): number {
  return BRACKET_ROOM + (centres[lane] ?? 0);
}

function arrow(from: End, to: End, className: string): SVGElement {
  const gap = to.isFolded ? 0 : DOT + 2;
  // A process that waits for itself, on a lock or a timer, bows out of its lane.
  const via = from.x === to.x ? { x: to.x + 20, y: Math.max((from.y + to.y) / 2, to.y - 40) } : from;
  const angle = Math.atan2(to.y - via.y, to.x - via.x);
  const before = (distance: number, aside = 0): string =>
    `${to.x - distance * Math.cos(angle) - aside * Math.sin(angle)} ${to.y - distance * Math.sin(angle) + aside * Math.cos(angle)}`;
  const group = svg('g', { class: `arrow ${className}` });
  group.append(
    svg('path', { class: 'shaft', d: `M${from.x} ${from.y}Q${via.x} ${via.y} ${before(gap + HEAD - 1)}` }),
    svg('path', { class: 'head', d: `M${before(gap)}L${before(gap + HEAD, 3)}L${before(gap + HEAD, -3)}Z` }),
  );
  if (from.isFolded) group.append(svg('circle', { class: 'tail', cx: from.x, cy: from.y, r: 1.8 }));
  return group;
}

function classesOf(step: StepView, selected: number): string {
  const classes = [hueOf(step.about[0]), marks.get(step.number)?.[0]?.kind];
  return [...classes, isBystander(step) && 'bystander', step.number === selected && 'current']
    .filter(Boolean)
    .join(' ');
}

function brackets({ places }: Layout): SVGElement[] {
  return run.races.map(({ first, second }, index) => {
    const [from, to] = [first, second].map((step) => places.get(step)?.y ?? 0);
    return svg('path', { class: 'bracket', d: `M${BRACKET_ROOM} ${from}H${12 - 6 * index}V${to}H${BRACKET_ROOM}` });
  });
}

/** Those that reach into the frame. One that is sent and received within a fold is folded with it. */
function messagesIn({ places }: Layout, { top, bottom, centres }: Frame): Message[] {
  const pointOf = (step: StepView, { y, row }: Place): End => ({
    x: laneX(step.lane, centres),
    y,
    isFolded: !('step' in row),
  });
  return run.steps.flatMap((step) => {
    const sender = stepAt(step.sentAt);
    const start = sender && places.get(sender.number);
    const end = places.get(step.number);
    if (!sender || !start || !end || start.row === end.row || start.y > bottom || end.y < top) return [];
    return { step, from: pointOf(sender, start), to: pointOf(step, end) };
  });
}

function arrows(layout: Layout, selected: number, frame: Frame): SVGElement[] {
  const messages = messagesIn(layout, frame);
  const server = stepAt(selected)?.about[0];
  const onlyPasses = ({ from, to }: Message): boolean => from.y < frame.top && to.y > frame.bottom;
  // In a crowd, the selected server's messages and the marked ones stand out, and the others recede.
  const isCrowded = messages.filter(({ from, to }) => to.y - from.y > LONG_FLIGHT).length > MOST_LONG_FLIGHTS;
  return messages.flatMap((message) => {
    const { step, from, to } = message;
    const standsOut =
      step.number === selected || marks.has(step.number) || (server !== undefined && step.about.includes(server));
    const recedes = isCrowded && !standsOut;
    if (recedes && onlyPasses(message)) return [];
    return arrow(from, to, `${classesOf(step, selected)}${to.isFolded ? ' folded' : ''}${recedes ? ' crowd' : ''}`);
  });
}

function dots({ rows }: Layout, selected: number, { top, bottom, centres }: Frame): SVGElement[] {
  return rows.flatMap((row) => {
    const cy = row.top + row.height / 2;
    if (!('step' in row) || cy < top || cy > bottom) return [];
    const { step } = row;
    const r = marks.has(step.number) || step.number === selected ? DOT + 1.5 : DOT;
    return svg('circle', { class: `dot ${classesOf(step, selected)}`, cx: laneX(step.lane, centres), cy, r });
  });
}

export function drawing(layout: Layout, selected: number, frame: Frame): SVGElement[] {
  const lanes = run.lanes.map((_, lane) =>
    svg('path', { class: 'lane', d: `M${laneX(lane, frame.centres)} ${frame.top}V${frame.bottom}` }),
  );
  return [...lanes, ...brackets(layout), ...arrows(layout, selected, frame), ...dots(layout, selected, frame)];
}
