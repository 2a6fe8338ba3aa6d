import type { Detail, StepView } from './data.ts';
import { marks, run, textOf } from './run.ts';

export const DETAILS: readonly Detail[] = ['key', 'narrated', 'all'];

const LINE_HEIGHT = 16;
const ROW_PADDING = 8;
const CHARACTER_WIDTH = 6.4;
const TEXT_MARGINS = 40;

/** Sentences wrap, and a row out of sight cannot be measured, so its height is a guess until it has been drawn. */
class Heights {
  readonly fold = 17;
  readonly #measured = new Map<number, number>();
  #textWidth = 0;

  of(step: StepView): number {
    const lines = Math.ceil((textOf(step).length * CHARACTER_WIDTH) / Math.max(100, this.#textWidth - TEXT_MARGINS));
    return this.#measured.get(step.number) ?? ROW_PADDING + LINE_HEIGHT * Math.max(1, lines);
  }

  /** Says whether that is news. A page that is hidden measures 0. */
  learn(step: StepView, height: number): boolean {
    if (height === 0 || height === this.of(step)) return false;
    this.#measured.set(step.number, height);
    return true;
  }

  /** Says whether the width has changed. */
  fitTo(textWidth: number): boolean {
    if (textWidth === this.#textWidth) return false;
    this.#textWidth = textWidth;
    this.#measured.clear();
    return true;
  }
}

export const heights = new Heights();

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
  /** The steps of the folds that were opened by hand. A filter changes which steps a fold has. */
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
  const addStep = (step: StepView): void => add({ top, height: heights.of(step), step }, [step]);
  const addRoutine = (steps: readonly StepView[]): void => {
    const first = steps[0]?.number;
    if (first === undefined) return;
    const isOpen = steps.some(({ number }) => number === view.selected || view.opened.has(number));
    add({ top, height: heights.fold, first, steps, isOpen }, isOpen ? [] : steps);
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
