/** Strings become text nodes, so users' names never reach the HTML parser. */
export type Child = Node | string | false | undefined;

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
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

export function figure(value: number): string {
  return value.toLocaleString('en-US', { maximumFractionDigits: 2 });
}

export function gauge(used: number, capacity: number): HTMLElement {
  const bar = html('i');
  bar.style.width = `${used > 0 ? Math.min(100, (100 * used) / capacity) : 0}%`;
  const text = `${figure(used)}/${figure(Math.round(capacity * 10) / 10)}`;
  return html('span', `gauge${used > capacity ? ' over' : ''}`, text, html('span', '', bar));
}
