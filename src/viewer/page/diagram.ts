import { counted } from '../../base/words.ts';
import type { StepView } from './data.ts';
import { askWhy } from './decision.ts';
import { button, fill, html, svg } from './dom.ts';
import { BRACKET_ROOM, drawing } from './drawing.ts';
import { Lanes } from './lanes.ts';
import { type Fold, heights, type Row } from './rows.ts';
import { failures, hueOf, isBystander, marks, run, stepAt, textOf } from './run.ts';
import type { Follow, State } from './state.ts';

const LANES_SHARE = 0.42;
const NUMBER_WIDTH = Math.max(34, 14 + 7 * String(run.steps.length).length);
const OVERSCAN = 120;

const failureSteps = new Map(failures.map(({ since, status }) => [since, status]));
const decisionSteps = new Set(run.decisions.map(({ step }) => step));

/** A step, and how far below the top of the frame it stands. */
interface Anchor {
  readonly step: number;
  readonly offset: number;
}

function whyLink({ number }: StepView, state: State): HTMLElement {
  const link = button('link why', 'why?', () => {
    state.select(number);
    askWhy(state);
  });
  link.ariaLabel = `The decision behind step ${number}`;
  return link;
}

function stepRow(step: StepView, state: State): HTMLElement {
  const { number } = step;
  const own = marks.get(number) ?? [];
  const failure = failureSteps.get(number);
  const line = html(
    'span',
    'line',
    html('span', `words ${step.detail}`, textOf(step)),
    ...own.flatMap((mark) => [' ', html('span', `badge ${mark.kind}`, mark.text)]),
    ...(failure ? [' ', html('span', 'badge error', failure)] : []),
    ...(step.chosen || decisionSteps.has(number) ? [' ', whyLink(step, state)] : []),
  );
  const row = html(
    'div',
    `row step ${own[0]?.kind ?? ''}`,
    html('span', 'number', String(number)),
    html('span', 'text', html('i', `swatch ${hueOf(step.about[0])}`), line),
  );
  row.classList.toggle('causal', step.causal === true);
  row.classList.toggle('bystander', isBystander(step));
  if (number === state.view.selected) row.ariaCurrent = 'step';
  row.addEventListener('click', () => state.select(number));
  return row;
}

function foldRow(fold: Fold, state: State): HTMLElement {
  const text = counted(fold.steps.length, 'routine step');
  const toggle = button('', text, () => state.toggle(fold));
  toggle.ariaLabel = `${text} from step ${fold.first}`;
  toggle.ariaExpanded = String(fold.isOpen);
  const row = html('div', 'row fold', html('span', 'number'), html('span', 'text', toggle));
  row.style.height = `${heights.fold}px`;
  row.classList.toggle(
    'causal',
    fold.steps.some(({ causal }) => causal),
  );
  return row;
}

/** The sequence diagram. Only the rows in sight exist in the document. */
export class Diagram {
  readonly #state: State;
  readonly #lanes = new Lanes();
  readonly #rows = html('div');
  readonly #canvas = svg('svg', { 'aria-hidden': 'true' });
  readonly #sheet = html('div', 'sheet', this.#rows, this.#canvas);
  readonly #scroller = html('section', 'diagram', this.#lanes.head, this.#sheet);
  /** Only scrolling and stepping move it, so a filter that is lifted again gives the very same place back. */
  #anchor: Anchor = { step: 1, offset: 0 };
  /** Where this class last scrolled to, which tells the reader's scrolling from its own. */
  #scrolledTo = 0;

  constructor(state: State, parent: HTMLElement) {
    this.#state = state;
    const scroller = this.#scroller;
    Object.assign(scroller, { ariaLabel: 'Sequence diagram', tabIndex: 0 });
    parent.prepend(scroller);
    scroller.addEventListener('scroll', () => {
      if (scroller.scrollTop !== this.#scrolledTo) this.#settle('nothing');
    });
    new ResizeObserver(() => {
      this.#fit();
      this.#settle('place');
    }).observe(scroller);
    this.#fit();
    state.watch((follow) => this.#settle(follow));
  }

  #fit(): void {
    const { clientWidth, style } = this.#scroller;
    const fixed = NUMBER_WIDTH + BRACKET_ROOM;
    const room = Math.floor((clientWidth - fixed) * LANES_SHARE);
    this.#lanes.fit(room);
    const text = clientWidth - fixed - this.#lanes.room;
    const widths = { number: NUMBER_WIDTH, bracket: BRACKET_ROOM, lanes: this.#lanes.width, text };
    for (const [name, width] of Object.entries(widths)) style.setProperty(`--${name}-width`, `${width}px`);
    if (heights.fitTo(text)) this.#state.layOutAgain();
  }

  get #frameHeight(): number {
    return this.#scroller.clientHeight - this.#lanes.head.offsetHeight;
  }

  /** Where the step is, or else the next that passes the filter. */
  #yOf(step: number): number {
    const { places, height } = this.#state.layout;
    const found = places.get(step) ?? places.get([...places.keys()].find((number) => number > step) ?? 0);
    return found?.y ?? height;
  }

  /** The selected step if it is in sight, and else the first that is. */
  #anchorNow(): Anchor {
    const { layout, view } = this.#state;
    const { scrollTop } = this.#scroller;
    const at = (step: number): Anchor => ({ step, offset: this.#yOf(step) - scrollTop });
    const selected = at(view.selected);
    if (selected.offset >= 0 && selected.offset <= this.#frameHeight) return selected;
    const row = layout.rows.find((each) => each.top >= scrollTop && 'step' in each);
    return row && 'step' in row ? at(row.step.number) : selected;
  }

  #anchorOnSelected(): Anchor {
    const step = this.#state.view.selected;
    const frame = this.#frameHeight;
    const offset = this.#yOf(step) - this.#scroller.scrollTop;
    const half = (this.#state.layout.places.get(step)?.row.height ?? 0) / 2;
    const margin = Math.min(Math.max(60, half + 20), frame / 2);
    // After a jump, what led up to the step matters more than what follows it.
    const wanted = offset < -margin || offset > frame + margin ? frame * 0.85 : offset;
    return { step, offset: Math.min(Math.max(wanted, margin), frame - margin) };
  }

  #revealLane(): void {
    const scroller = this.#scroller;
    const x = (this.#lanes.centres[stepAt(this.#state.view.selected)?.lane ?? 0] ?? 0) - scroller.scrollLeft;
    const margin = Math.min(24, this.#lanes.room / 2);
    if (x < margin || x > this.#lanes.room - margin) scroller.scrollLeft += x - this.#lanes.room / 2;
  }

  /** A row's height is a guess until it has been drawn, so this draws until the rows in sight have theirs. */
  #settle(follow: Follow): void {
    const scroller = this.#scroller;
    this.#sheet.style.height = `${this.#state.layout.height}px`;
    if (follow === 'step') this.#revealLane();
    if (follow !== 'place') this.#anchor = follow === 'step' ? this.#anchorOnSelected() : this.#anchorNow();
    for (;;) {
      const top = Math.round(this.#yOf(this.#anchor.step) - this.#anchor.offset);
      if (Math.abs(top - scroller.scrollTop) >= 1) scroller.scrollTop = top;
      if (!this.#drawRows()) break;
      this.#state.layOutAgain();
      this.#sheet.style.height = `${this.#state.layout.height}px`;
    }
    this.#scrolledTo = scroller.scrollTop;
    if (follow === 'step') this.#anchor = this.#anchorNow();
    this.#drawArrows();
  }

  get #drawnSpan(): { top: number; bottom: number } {
    const { scrollTop, clientHeight } = this.#scroller;
    const bottom = Math.min(this.#state.layout.height, scrollTop + clientHeight + OVERSCAN);
    return { top: Math.max(0, scrollTop - OVERSCAN), bottom };
  }

  /** Says whether a row turned out to have another height than it was given. */
  #drawRows(): boolean {
    const { top, bottom } = this.#drawnSpan;
    const { scrollTop } = this.#scroller;
    const frameEnd = scrollTop + this.#frameHeight;
    const elementOf = (row: Row): HTMLElement => {
      const element = 'step' in row ? stepRow(row.step, this.#state) : foldRow(row, this.#state);
      element.style.top = `${row.top}px`;
      // Tab would otherwise scroll through the whole run before it reached the panels.
      if (row.top < scrollTop || row.top + row.height > frameEnd)
        for (const control of element.querySelectorAll('button')) control.tabIndex = -1;
      return element;
    };
    const rows = this.#state.layout.rows.filter((row) => row.top + row.height >= top && row.top <= bottom);
    const elements = rows.map(elementOf);
    fill(this.#rows, ...elements);
    const corrected = rows.filter(
      (row, at) => 'step' in row && heights.learn(row.step, elements[at]?.offsetHeight ?? 0),
    );
    return corrected.length > 0;
  }

  #drawArrows(): void {
    const { layout, view } = this.#state;
    const { top, bottom } = this.#drawnSpan;
    const width = BRACKET_ROOM + this.#lanes.width;
    this.#canvas.setAttribute('viewBox', `0 ${top} ${width} ${bottom - top}`);
    Object.assign(this.#canvas.style, { top: `${top}px`, width: `${width}px`, height: `${bottom - top}px` });
    fill(this.#canvas, ...drawing(layout, view.selected, { top, bottom, centres: this.#lanes.centres }));
    this.#lanes.mark(stepAt(view.selected)?.lane);
  }
}
