import type { Detail, StepView } from './data.ts';
import { marks, run, textOf } from './run.ts';

export const DETAILS: readonly Detail[] = ['key', 'narrated', 'all'];
const STEP_HEIGHT = 24;
export const TWO_LINE_HEIGHT = 38;
const FOLD_HEIGHT = 17;
/** Characters that fit on a line, roughly. Rows out of sight cannot be measured. */
const LINE_LENGTH = 72;
const BADGE_LENGTH = 30;

export interface Fold {
  readonly first: number;
  readonly steps: readonly StepView[];
  readonly isOpen: boolean;
}

export type Row = { readonly top: number; readonly height: number } & ({ readonly step: StepView } | Fold);

export interface View {
  readonly selected: number;
  readonly detail: Detail;
  readonly server: string | undefined;
  /** Folds that were opened by hand, by their first step. */
  readonly opened: ReadonlySet<number>;
}

export interface Place {
  readonly y: number;
  readonly row: Row;
}

export interface Layout {
  readonly rows: readonly Row[];
  readonly height: number;
  /** By step. One that is folded lies within its fold, and one that is filtered out has no place. */
  readonly places: ReadonlyMap<number, Place>;
}

export function passesFilter(step: StepView, { server, selected }: View): boolean {
  return server === undefined || step.about.includes(server) || marks.has(step.number) || step.number === selected;
}

function heightOf(step: StepView): number {
  const length = textOf(step).length + BADGE_LENGTH * (marks.get(step.number)?.length ?? 0);
  return length > LINE_LENGTH ? TWO_LINE_HEIGHT : STEP_HEIGHT;
}

export function layOut(view: View): Layout {
  const rows: Row[] = [];
  const places = new Map<number, Place>();
  let top = 0;
  const add = (row: Row, held: readonly StepView[]): void => {
    rows.push(row);
    for (const [index, { number }] of held.entries()) {
      places.set(number, { y: top + (row.height * (index + 0.5)) / held.length, row });
    }
    top += row.height;
  };
  const addStep = (step: StepView): void => add({ top, height: heightOf(step), step }, [step]);
  const addRoutine = (steps: readonly StepView[]): void => {
    const first = steps[0]?.number;
    if (first === undefined) return;
    const isOpen = view.opened.has(first) || steps.some(({ number }) => number === view.selected);
    add({ top, height: FOLD_HEIGHT, first, steps, isOpen }, isOpen ? [] : steps);
    if (isOpen) steps.forEach(addStep);
  };

  let routine: StepView[] = [];
  for (const step of run.steps.filter((each) => passesFilter(each, view))) {
    if (DETAILS.indexOf(step.detail) > DETAILS.indexOf(view.detail) && !marks.has(step.number)) {
      routine.push(step);
    } else {
      addRoutine(routine);
      routine = [];
      addStep(step);
    }
  }
  addRoutine(routine);
  return { rows, height: top, places };
}
