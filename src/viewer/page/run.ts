import type { StepView, ViewModel } from './data.ts';

export interface Mark {
  readonly kind: 'violation' | 'race';
  readonly text: string;
}

const HUES = 6;

/** The run that this page shows. */
export const run: ViewModel = JSON.parse(document.getElementById('trace')?.textContent ?? '');

function findMarks(): Map<number, Mark[]> {
  const found = new Map<number, Mark[]>();
  const add = (step: number, kind: Mark['kind'], text: string): void => {
    const known = found.get(step) ?? [];
    if (!known.some((mark) => mark.text === text)) found.set(step, [...known, { kind, text }]);
  };
  for (const { step } of run.violations) add(step, 'violation', 'violation');
  for (const { first, second, staleRead } of run.races) {
    add(first, 'race', staleRead ? 'stale read' : `races ${second}`);
    add(second, 'race', staleRead ? `overtakes ${first}` : `races ${first}`);
  }
  return found;
}

/** By step, with a violation ahead of a race. */
export const marks: ReadonlyMap<number, readonly Mark[]> = findMarks();

const hues = new Map(run.servers.map((server, index) => [server, `hue-${index % HUES}`]));

/** The class that gives a server its colour everywhere. */
export function hueOf(server: string | undefined): string {
  return (server !== undefined && hues.get(server)) || 'hue-none';
}

export function stepAt(number: number | undefined): StepView | undefined {
  return number === undefined ? undefined : run.steps[number - 1];
}

export function textOf({ says, action }: StepView): string {
  return says.join('; ') || action;
}

/** Whether the violation would have happened without this step. */
export function isBystander(step: StepView): boolean {
  return run.violations.length > 0 && !step.causal && !marks.has(step.number);
}
