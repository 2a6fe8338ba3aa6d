import { counted } from '../../base/words.ts';
import { breakable, button, html } from './dom.ts';
import { run } from './run.ts';

const NARROWEST_LANE = 15;
const WIDEST_LANE = 76;
const NAME_GAP = 4;
/** Names that wrap stand further apart than their own lines do. */
const WRAPPED_GAP = 6;

/** The row of names above the diagram. No name is cut, so a long one stands on end, wraps, and widens its lane. */
export class Lanes {
  readonly #labels = run.lanes.map((name) => html('span', '', ...breakable(name)));
  readonly #names = this.#labels.map((label) => html('span', 'name', label));
  readonly #more = button('link', '', () => this.#turnPage());
  readonly head = html(
    'div',
    'lanes',
    html('span', 'number', 'step'),
    ...this.#names,
    html('span', 'text', this.#more),
  );
  /** The middle of each lane, from the left edge of the first. */
  centres: readonly number[] = [];
  width = 0;
  /** How much of that shows at a time. The rest scrolls sideways. */
  room = 0;
  /** The right edge of each lane. */
  #ends: number[] = [];

  fit(room: number): void {
    const even = Math.max(NARROWEST_LANE, Math.min(WIDEST_LANE, Math.floor(room / run.lanes.length)));
    const measured = (): number[] => this.#labels.map(({ offsetWidth }) => offsetWidth + NAME_GAP);
    this.head.dataset.names = 'level';
    const longest = measured().reduce((most, width) => Math.max(most, width), 0);
    const isUpright = longest > 2 * even;
    if (longest > even) this.head.dataset.names = isUpright ? 'upright' : 'staggered';
    const widths = isUpright ? shared(measured().map(spaced), room) : this.#names.map(() => even);
    this.width = 0;
    this.#ends = [];
    this.centres = widths.map((width) => {
      this.width += width;
      this.#ends.push(this.width);
      return this.width - width / 2;
    });
    for (const [lane, { style }] of this.#names.entries()) style.width = `${widths[lane]}px`;
    this.room = this.#ends.findLast((end) => end <= room) ?? room;
    const hidden = this.#ends.filter((end) => end > this.room).length;
    this.#more.hidden = hidden === 0;
    this.#more.textContent = `${counted(hidden, 'more lane')} ↔`;
  }

  /** To the first lane that is not wholly in sight, and from the last back to the start. */
  #turnPage(): void {
    const scroller = this.head.parentElement as HTMLElement;
    const { scrollLeft } = scroller;
    const next = this.#ends.findIndex((end) => end > scrollLeft + this.room + 1);
    const start = this.#ends[next - 1] ?? 0;
    scroller.scrollLeft = next === -1 ? 0 : start > scrollLeft ? start : scrollLeft + this.room;
  }

  mark(current: number | undefined): void {
    for (const [lane, name] of this.#names.entries()) name.classList.toggle('current', lane === current);
  }
}

const spaced = (width: number): number => (width > 1.5 * NARROWEST_LANE ? width + WRAPPED_GAP : width);

/** Gives each what it needs, and an equal part of the room that is left. */
function shared(needs: readonly number[], room: number): number[] {
  const spare = Math.max(0, room - needs.reduce((sum, need) => sum + need, 0));
  return needs.map((need) => need + Math.floor(spare / needs.length));
}
