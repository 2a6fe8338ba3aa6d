/** Strings become text nodes, so users' names never reach the HTML parser. */
export type Child = Node | string | false | undefined;

const labelOf = (control: Element): string | null => control.ariaLabel ?? control.textContent;

/** If this replaces the control that has the focus, its successor gets it, so that Tab goes on from there. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = document.activeElement;
  const losesFocus = focused !== null && focused !== parent && parent.contains(focused);
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
  if (!losesFocus) return;
  const same = [...parent.querySelectorAll('button')].find((control) => labelOf(control) === labelOf(focused));
  (same ?? parent.closest<HTMLElement>('[tabindex]'))?.focus({ preventScroll: true });
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  if (className !== '') element.className = className;
  fill(element, ...children);
  return element;
}

export function svg(tag: string, attributes: Readonly<Record<string, string | number>>): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

export function button(className: string, label: Child, onClick: () => void, title?: string): HTMLButtonElement {
  const element = html('button', className, label);
  element.addEventListener('click', onClick);
  if (title !== undefined) element.title = element.ariaLabel = title;
  return element;
}

/** Lets a long name wrap after its dots, and not in the middle of a word. */
export function breakable(name: string): Child[] {
  return name.split(/(?<=[._])/).flatMap((part, index) => (index === 0 ? part : [html('wbr'), part]));
}

export function figure(value: number, maximumFractionDigits = 2): string {
  return value.toLocaleString('en-US', { maximumFractionDigits });
}

/** The first items, and a button that shows the others. */
export function shortList<Item>(items: readonly Item[], most: number, draw: (item: Item) => Node): HTMLElement {
  const list = html('span', 'list');
  const add = (some: readonly Item[]): void => {
    for (const item of some) list.append(draw(item), ' ');
  };
  const shown = items.length > most + 1 ? most : items.length;
  add(items.slice(0, shown));
  if (shown === items.length) return list;
  const more = button('link more', `and ${figure(items.length - shown)} more`, () => {
    more.remove();
    add(items.slice(shown));
    // The focus passes to the first new item.
    const next = list.children[shown] as HTMLElement;
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus({ preventScroll: true });
  });
  list.append(more);
  return list;
}

export function gauge(used: number, capacity: number): HTMLElement {
  const bar = html('i');
  bar.style.width = `${used > 0 ? Math.min(100, (100 * used) / capacity) : 0}%`;
  const text = `${figure(used)}/${figure(Math.round(capacity * 10) / 10)}`;
  return html('span', `gauge${used > capacity ? ' over' : ''}`, text, html('span', '', bar));
}
