import type { Detail } from './data.ts';
import { DETAILS, type Fold, type Layout, layOut, passesFilter, type View } from './rows.ts';
import { marks, run } from './run.ts';

/** What the diagram should do: bring the selected step into sight, keep the reader's place, or not scroll at all. */
export type Follow = 'step' | 'place' | 'nothing';
type Listener = (follow: Follow) => void;
type Direction = 1 | -1;
type PanelName = 'ending' | 'step' | 'decision';

/** What the reader has chosen to see, and every way to change it. */
export class State {
  view: View;
  layout: Layout;
  readonly #listeners: Listener[] = [];
  readonly #panels = new Map<PanelName, HTMLElement>();

  constructor(view: Omit<View, 'opened'>) {
    this.view = { ...view, opened: new Set() };
    this.layout = layOut(this.view);
  }

  watch(listener: Listener): void {
    this.#listeners.push(listener);
    listener('step');
  }

  showable(name: PanelName, panel: HTMLElement): HTMLElement {
    panel.tabIndex = -1;
    this.#panels.set(name, panel);
    return panel;
  }

  show(name: PanelName): void {
    const panel = this.#panels.get(name);
    panel?.scrollIntoView({ block: 'start' });
    panel?.focus({ preventScroll: true });
  }

  /** For when the heights of rows have changed. */
  layOutAgain(): void {
    this.layout = layOut(this.view);
  }

  restore(view: Omit<View, 'opened'>): void {
    this.#change(view);
  }

  /** Filters by a server, and goes to one of its steps. */
  follow(server: string, selected: number): void {
    this.#change({ server, selected });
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
    this.#change({ detail, opened: new Set() }, 'place');
  }

  nextDetail(): void {
    this.setDetail(DETAILS[DETAILS.indexOf(this.view.detail) + 1] ?? 'key');
  }

  filter(server: string | undefined): void {
    this.#change({ server }, 'place');
  }

  toggle({ first, steps, isOpen }: Fold): void {
    const opened = new Set(this.view.opened);
    for (const { number } of steps) {
      if (isOpen) opened.delete(number);
      else opened.add(number);
    }
    let { selected } = this.view;
    // A fold stays open while it holds the selected step, so that has to move out.
    if (steps.some(({ number }) => number === selected)) {
      const others = this.layout.rows.flatMap((row) => ('step' in row && !steps.includes(row.step) ? row.step : []));
      selected = (others.find(({ number }) => number > first) ?? others.at(-1))?.number ?? selected;
    }
    this.#change({ opened, selected }, 'nothing');
  }

  #moveAmong(steps: readonly number[], direction: Direction): void {
    const { selected } = this.view;
    const next = direction > 0 ? steps.find((step) => step > selected) : steps.findLast((step) => step < selected);
    if (next !== undefined) this.select(next);
  }

  #change(changes: Partial<View>, follow: Follow = 'step'): void {
    this.view = { ...this.view, ...changes };
    this.layOutAgain();
    for (const listener of this.#listeners) listener(follow);
  }
}
