import { counted } from '../base/words.ts';
import type { Trace } from '../trace/trace.ts';
import { type DrawnStep, type Sequence, sequenceOf } from './sequence.ts';

export interface FoldedSequence extends Sequence {
  /** What was left out, in sentences. */
  readonly omissions: readonly string[];
}

/** What a diagram has room for. */
interface Room {
  readonly steps: number;
  readonly lanes: number;
}

const isMarked = ({ races, violations }: DrawnStep): boolean => races.length + violations.length > 0;

function isRoutine(step: DrawnStep): boolean {
  const isTelling = step.event.says?.some(({ weight }) => weight !== 'routine');
  return !isMarked(step) && !isTelling && step.choice.kind !== 'request';
}

/** Violations and races first, then what led to the first violation, from there backwards, then the rest in order. */
function byImportance(steps: readonly DrawnStep[]): DrawnStep[] {
  return [
    ...new Set([
      ...steps.filter(({ violations }) => violations.length > 0),
      ...steps.filter(isMarked),
      ...steps.filter(({ event }) => event.causal).reverse(),
      ...steps,
    ]),
  ];
}

function fitting(steps: readonly DrawnStep[], room: Room): DrawnStep[] {
  const kept: DrawnStep[] = [];
  let lanes = new Set<number>();
  for (const step of byImportance(steps)) {
    if (kept.length === room.steps) break;
    const widened = new Set([...lanes, step.from, step.to]);
    if (widened.size > room.lanes && !isMarked(step)) continue;
    lanes = widened;
    kept.push(step);
  }
  return kept.sort((a, b) => a.number - b.number);
}

/** The steps worth drawing, on the lanes that they use. */
export function foldedSequence(trace: Trace, room: Room): FoldedSequence {
  const { lanes, steps } = sequenceOf(trace);
  const telling = steps.filter((step) => !isRoutine(step));
  const kept = fitting(telling, room);
  const used = [...new Set(kept.flatMap(({ from, to }) => [from, to]))].sort((a, b) => a - b);
  const routine = steps.length - telling.length;
  const cut = telling.length - kept.length;
  const omissions: string[] = [];
  if (routine > 0) omissions.push(`Left out: ${counted(routine, 'routine step')}.`);
  if (cut > 0) omissions.push(`Left out for lack of room: ${counted(cut, 'other step')}.`);
  if (omissions.length > 0) omissions.push('The html and perfetto formats have every step.');
  return {
    lanes: used.map((lane) => lanes[lane] as string),
    steps: kept.map((step) => ({ ...step, from: used.indexOf(step.from), to: used.indexOf(step.to) })),
    omissions,
  };
}

/** Arrows are level, so words have to say that a message was overtaken. */
export function caption({ number, text, from, to, sentAt }: DrawnStep): string {
  const wasDelayed = from !== to && sentAt !== undefined && sentAt < number - 1;
  return wasDelayed ? `${text} (sent at ${sentAt})` : text;
}

export function shortened(text: string, most: number): string {
  const characters = [...text];
  return characters.length <= most ? text : `${characters.slice(0, most - 3).join('')}...`;
}
