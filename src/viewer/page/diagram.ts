import { counted } from '../../base/words.ts';
import type { StepView } from './data.ts';
import { button, fill, html, svg } from './dom.ts';
import { BRACKET_ROOM, drawing } from './drawing.ts';
import { type Fold, type Row, TWO_LINE_HEIGHT } from './rows.ts';
import { hueOf, isBystander, marks, run, stepAt, textOf } from './run.ts';
import type { State } from './state.ts';

const NARROWEST_LANE = 18;
const WIDEST_LANE = 76;
/** In narrower lanes the names alternate between two lines, and in still narrower ones they stand on end. */
const ONE_LINE_OF_NAMES = 70;
const LEVEL_NAMES = 38;
const LANES_SHARE = 0.4;
const NUMBER_WIDTH = 48;
const OVERSCAN = 120;

function stepRow(step: StepView, state: State): HTMLElement {
  const own = marks.get(step.number) ?? [];
  const text = textOf(step);
  const words = html('span', `words ${step.detail}`, text);
  words.title = text;
  const badges = own.map((mark) => html('span', `badge ${mark.kind}`, mark.text));
  const row = html(
    'div',
    `row step ${own[0]?.kind ?? ''}`,
    html('span', 'number', String(step.number)),
    html('span', 'text', html('i', `swatch ${hueOf(step.about[0])}`), words, ...badges),
  );
  row.classList.toggle('causal', step.causal === true);
  row.classList.toggle('bystander', isBystander(step));
  if (step.number === state.view.selected) row.ariaCurrent = 'step';
  row.addEventListener('click', () => state.select(step.number));
  return row;
}

function foldRow(fold: Fold, state: State): HTMLElement {
  const toggle = button('', counted(fold.steps.length, 'routine step'), () => state.toggle(fold));
  toggle.ariaExpanded = String(fold.isOpen);
  const row = html('div', 'row fold', html('span', 'number'), html('span', 'text', toggle));
  row.classList.toggle(
    'causal',
    fold.steps.some(({ causal }) => causal),
  );
  return row;
}

/** The sequence diagram. Only the rows in sight exist in the document. */
export class Diagram {
  readonly #state: State;
  readonly #names = run.lanes.map((name) => html('span', 'name', html('span', '', name)));
  readonly #head = html('div', 'lanes', html('span', 'number', 'step'), ...this.#names, html('span', 'text'));
  readonly #rows = html('div');
  readonly #canvas = svg('svg', { 'aria-hidden': 'true' });
  readonly #sheet = html('div', 'sheet', this.#rows, this.#canvas);
  readonly #scroller = html('section', 'diagram', this.#head, this.#sheet);
  #laneWidth = WIDEST_LANE;

  constructor(state: State, parent: HTMLElement) {
    this.#state = state;
    this.#scroller.ariaLabel = 'Sequence diagram';
    for (const name of this.#names) name.title = name.textContent;
    parent.prepend(this.#scroller);
    this.#scroller.addEventListener('scroll', () => this.#draw());
    window.addEventListener('resize', () => {
      this.#fitLanes();
      this.#draw();
    });
    this.#fitLanes();
    state.watch((follow) => {
      this.#sheet.style.height = `${state.layout.height}px`;
      if (follow) this.#reveal();
      this.#draw();
    });
  }

  #fitLanes(): void {
    const { clientWidth, style } = this.#scroller;
    const room = Math.floor(clientWidth * LANES_SHARE);
    this.#laneWidth = Math.max(NARROWEST_LANE, Math.min(WIDEST_LANE, Math.floor(room / run.lanes.length)));
    const lanesWidth = this.#laneWidth * run.lanes.length;
    const textWidth = clientWidth - NUMBER_WIDTH - BRACKET_ROOM - Math.min(lanesWidth, room);
    const widths = {
      number: NUMBER_WIDTH,
      bracket: BRACKET_ROOM,
      lane: this.#laneWidth,
      lanes: lanesWidth,
      text: textWidth,
    };
    for (const [name, width] of Object.entries(widths)) style.setProperty(`--${name}-width`, `${width}px`);
    const crowded = this.#laneWidth < LEVEL_NAMES ? 'upright' : 'staggered';
    this.#head.dataset.names = this.#laneWidth < ONE_LINE_OF_NAMES ? crowded : 'level';
  }

  #reveal(): void {
    const { layout, view } = this.#state;
    const scroller = this.#scroller;
    const y = layout.places.get(view.selected)?.y ?? 0;
    const height = scroller.clientHeight - this.#head.offsetHeight;
    const offset = y - scroller.scrollTop;
    const margin = Math.min(60, height / 4);
    // After a jump, what led up to the step matters more than what follows it.
    if (offset < -margin || offset > height + margin) scroller.scrollTop = y - height * 0.85;
    else if (offset < margin) scroller.scrollTop = y - margin;
    else if (offset > height - margin) scroller.scrollTop = y - height + margin;

    const x = (stepAt(view.selected)?.lane ?? 0) * this.#laneWidth;
    const width = scroller.clientWidth * LANES_SHARE - this.#laneWidth;
    if (x < scroller.scrollLeft || x > scroller.scrollLeft + width) scroller.scrollLeft = x - width / 2;
  }

  #rowElement(row: Row): HTMLElement {
    const element = 'step' in row ? stepRow(row.step, this.#state) : foldRow(row, this.#state);
    element.classList.toggle('tall', row.height === TWO_LINE_HEIGHT);
    element.style.top = `${row.top}px`;
    element.style.height = `${row.height}px`;
    return element;
  }

  #draw(): void {
    const { layout, view } = this.#state;
    const { scrollTop, clientHeight } = this.#scroller;
    const top = Math.max(0, scrollTop - OVERSCAN);
    const bottom = Math.min(layout.height, scrollTop + clientHeight + OVERSCAN);
    const inSight = layout.rows.filter((row) => row.top + row.height >= top && row.top <= bottom);
    fill(this.#rows, ...inSight.map((row) => this.#rowElement(row)));
    const width = BRACKET_ROOM + this.#laneWidth * run.lanes.length;
    this.#canvas.setAttribute('viewBox', `0 ${top} ${width} ${bottom - top}`);
    Object.assign(this.#canvas.style, { top: `${top}px`, width: `${width}px`, height: `${bottom - top}px` });
    fill(this.#canvas, ...drawing(layout, view.selected, { top, bottom, laneWidth: this.#laneWidth }));
    const lane = stepAt(view.selected)?.lane;
    for (const [index, name] of this.#names.entries()) name.classList.toggle('current', index === lane);
  }
}
