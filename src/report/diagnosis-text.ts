// What the experiments on a run showed, in words.

import { counted, shellWord } from '../base/words.ts';
import type { Diagnosis, Trace } from '../trace/trace.ts';
import { cureLines } from './cure-text.ts';
import { faultInjected } from './narrate.ts';

export const MOST_RACES = 2;

const NO_DEFECT = "Cause: what these steps show. No fix of a known defect of Nova's cures this run.";

export function marksOf(races: Diagnosis['races'], violationStep: number): Map<number, string> {
  const marks = new Map<number, string>();
  const mark = (step: number, text: string): unknown =>
    marks.set(step, [marks.get(step), text].filter(Boolean).join('; '));
  for (const { first, second, staleRead } of races) {
    mark(first, staleRead ? 'stale read' : `races step ${second}`);
    mark(second, staleRead ? `changes what step ${first} read` : `races step ${first}`);
  }
  mark(violationStep, 'violation');
  return marks;
}

function pairText({ first, second, staleRead }: Diagnosis['races'][number], lastStep: number): string {
  if (!staleRead) return `step ${first} comes before step ${second}`;
  if (second > lastStep)
    return `step ${first} reads a state that step ${second} changes, but only after the harm is done`;
  return `step ${first} reads something that step ${second} then changes, and its request goes on with the old value`;
}

function raceText({ races, inTurn }: Diagnosis, lastStep: number): string {
  const told = races.slice(0, MOST_RACES).map((race) => pairText(race, lastStep));
  const isSettled = !inTurn || (inTurn.complete && !inTurn.otherOrder);
  if (told.length === 0 && isSettled)
    return 'Race: it happens only if the requests overlap. If each starts when the one before has ended, the property holds.';
  if (told.length === 0) return 'Race: this run needs its requests to overlap, though no one pair of steps decides it.';
  return `Race: ${told.join(', and ')}. With ${told.length > 1 ? 'either pair' : 'those two steps'} the other way round, the property holds.`;
}

function dependenceText({ option, value, other }: NonNullable<Diagnosis['dependsOn']>[number]): string {
  const added = other.startsWith(`${value},`) && other.slice(value.length + 1);
  const state = added ? `${added} is not among the ${option.replace(/^.*\./, '')}` : `${option} is ${value}`;
  return `Depends on: ${state}. With --set ${shellWord(`${option}=${other}`)} the property holds in this run.`;
}

/** What is said of requests in turn is true of the scenario before it was shrunk. */
function orderLines(diagnosis: Diagnosis, lastStep: number): string[] {
  const { needsRace, needsOverlap, inTurn } = diagnosis;
  if (!needsRace) {
    const how = needsOverlap ? ', though not in this run' : '';
    return [`No race between requests: this also happens when they come one after another${how}.`];
  }
  const holds = inTurn?.complete === false ? `held in a sample of ${counted(inTurn.runs, 'run')}` : 'holds';
  const asListed = `Order: the property ${holds} when the requests come one after another as listed`;
  if (needsOverlap === false && inTurn?.otherOrder === false)
    return [`${asListed}, if it is judged after each. In this run they do not overlap, but are judged together.`];
  if (needsOverlap === false) return [`${asListed}, but not in the order of this run. They need not overlap.`];
  const race = raceText(diagnosis, lastStep);
  if (inTurn?.otherOrder) return [race, `${asListed}, but not in every other order.`];
  return inTurn?.complete === false ? [race, `${asListed}.`] : [race];
}

export function causes(trace: Trace, diagnosis: Diagnosis, lastStep: number): string[] {
  const faults = trace.choices
    .slice(0, lastStep)
    .flatMap(
      (choice) =>
        faultInjected(choice) ?? (choice.kind === 'request' && choice.what.startsWith('restart ') ? choice.what : []),
    );
  const cures = cureLines(trace, diagnosis);
  const down = trace.scenario.hosts.filter(({ up }) => up === false).map(({ name }) => `${name} is down`);
  if (cures.length === 0) for (const fault of down) faults.push(fault);
  const blame =
    cures.length === 0 ? 'Cause: an injected fault that Nova does not recover from' : 'Needs an injected fault';
  return [
    ...orderLines(diagnosis, lastStep),
    ...(faults.length > 0 ? [`${blame}: ${faults.join('; ')}.`] : []),
    ...cures,
    ...(cures.length + faults.length === 0 ? [NO_DEFECT] : []),
    ...(diagnosis.dependsOn ?? []).map(dependenceText),
  ];
}
