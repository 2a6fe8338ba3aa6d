import { svg } from './dom.ts';
import type { StepView } from './model.ts';
import type { Layout } from './rows.ts';
import { hueOf, isBystander, marks, run, stepAt } from './run.ts';

/** The part of the diagram to draw, in pixels. */
export interface Frame {
  readonly top: number;
  readonly bottom: number;
  readonly laneWidth: number;
}

interface Point {
  readonly x: number;
  readonly y: number;
}

/** Room on the left of the lanes for the brackets that join a race's two steps. */
export const BRACKET_ROOM = 22;
const DOT = 4;
const HEAD = 7;

export function laneX(lane: number, laneWidth: number): number {
  return BRACKET_ROOM + (lane + 0.5) * laneWidth;
}

function arrow(from: Point, to: Point, gap: number, className: string): SVGElement {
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

/** The lanes, and the dots and arrows that reach into the frame. */
export function drawing(layout: Layout, selected: number, { top, bottom, laneWidth }: Frame): SVGElement[] {
  const lanes = run.lanes.map((_, lane) =>
    svg('path', { class: 'lane', d: `M${laneX(lane, laneWidth)} ${top}V${bottom}` }),
  );
  const arrows: SVGElement[] = [];
  const dots: SVGElement[] = [];
  const isNear = (y: number): boolean => y >= top && y <= bottom;
  for (const step of run.steps) {
    const place = layout.places.get(step.number);
    if (!place || place.y < top) continue;
    const isShown = 'step' in place.row;
    const to = { x: laneX(step.lane, laneWidth), y: place.y };
    if (isShown && isNear(to.y)) {
      const r = marks.has(step.number) || step.number === selected ? DOT + 1.5 : DOT;
      dots.push(svg('circle', { class: `dot ${classesOf(step, selected)}`, cx: to.x, cy: to.y, r }));
    }
    const sender = stepAt(step.sentAt);
    const origin = sender && layout.places.get(sender.number);
    // What is sent and received within one fold is folded with it.
    if (!sender || !origin || origin.row === place.row || origin.y > bottom) continue;
    const from = { x: laneX(sender.lane, laneWidth), y: origin.y };
    arrows.push(arrow(from, to, isShown ? DOT + 2 : 0, `${classesOf(step, selected)}${isShown ? '' : ' folded'}`));
  }
  return [...lanes, ...brackets(layout), ...arrows, ...dots];
}
