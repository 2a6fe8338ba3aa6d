import type { Detail } from './data.ts';
import { DETAILS, type Fold, type Layout, layOut, passesFilter, type View } from './rows.ts';
import { marks, run } from './run.ts';

/** `follow` asks for the selected step to be brought into sight. */
type Listener = (follow: boolean) => void;
type Direction = 1 | -1;

/** What the reader has chosen to see, and every way to change it. */
export class State {
  view: View = { selected: run.opensAt, detail: 'key', server: undefined, opened: new Set() };
  layout: Layout = layOut(this.view);
  readonly #listeners: Listener[] = [];

  watch(listener: Listener): void {
    this.#listeners.push(listener);
    listener(true);
  }

  select(step: number): void {
    this.#change({ selected: Math.min(Math.max(1, step), run.steps.length) });
  }

  /** To the next step that passes the filter, folded or not. */
  step(direction: Direction): void {
    const steps = run.steps.filter((step) => passesFilter(step, this.view));
    this.#moveAmong(
      steps.map(({ number }) => number),
      direction,
    );
  }

  /** To the next step that has a row. */
  skip(direction: Direction): void {
    this.#moveAmong(
      this.layout.rows.flatMap((row) => ('step' in row ? row.step.number : [])),
      direction,
    );
  }

  /** Goes round the violations and the steps that race. */
  nextMark(): void {
    const steps = [...marks.keys()].sort((a, b) => a - b);
    this.select(steps.find((step) => step > this.view.selected) ?? steps[0] ?? this.view.selected);
  }

  setDetail(detail: Detail): void {
    this.#change({ detail, opened: new Set() });
  }

  nextDetail(): void {
    this.setDetail(DETAILS[DETAILS.indexOf(this.view.detail) + 1] ?? 'key');
  }

  filter(server: string | undefined): void {
    this.#change({ server, opened: new Set() });
  }

  toggle({ first, steps, isOpen }: Fold): void {
    const opened = new Set(this.view.opened);
    if (isOpen) opened.delete(first);
    else opened.add(first);
    let { selected } = this.view;
    // A fold stays open while it holds the selected step, so that has to move out.
    if (steps.some(({ number }) => number === selected)) {
      const others = this.layout.rows.flatMap((row) => ('step' in row && !steps.includes(row.step) ? row.step : []));
      selected = (others.find(({ number }) => number > first) ?? others.at(-1))?.number ?? selected;
    }
    this.#change({ opened, selected }, false);
  }

  #moveAmong(steps: readonly number[], direction: Direction): void {
    const { selected } = this.view;
    const next = direction > 0 ? steps.find((step) => step > selected) : steps.findLast((step) => step < selected);
    if (next !== undefined) this.select(next);
  }

  #change(changes: Partial<View>, follow = true): void {
    this.view = { ...this.view, ...changes };
    this.layout = layOut(this.view);
    for (const listener of this.#listeners) listener(follow);
  }
}
