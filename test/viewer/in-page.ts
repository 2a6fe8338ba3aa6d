// These run inside the page, so each must stand alone.

/** The texts that a box clips, that run off the page or over the next row, or that make the page scroll sideways. */
export function cutTexts(): string[] {
  const { clientWidth, scrollWidth } = document.documentElement;
  const cut = scrollWidth > clientWidth ? ['the page scrolls sideways'] : [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const range = document.createRange();
    range.selectNode(node);
    const text = range.getBoundingClientRect();
    const parent = node.parentElement;
    if (text.width === 0 || !node.textContent.trim()) continue;
    // Lanes and the table of figures scroll sideways, so their text need only fit its own part.
    const frame = parent.closest('.lanes, td, th, .text, .number, .panel, figure, header, footer, body');
    const box = frame.getBoundingClientRect();
    const isOutside =
      Math.max(box.left - text.left, text.right - box.right, box.top - text.top, text.bottom - box.bottom) > 1;
    const isOffPage = text.right > clientWidth + 1 && !parent.closest('.lanes, .scroll');
    const isClipped = getComputedStyle(parent).overflowX !== 'visible' && parent.scrollWidth > parent.clientWidth;
    if (isOutside || isOffPage || isClipped) cut.push(node.textContent);
  }
  for (const selector of ['.row', '.name span']) {
    const boxes = [...document.querySelectorAll(selector)].map((each) => [each, each.getBoundingClientRect()] as const);
    for (const [index, [element, a]] of boxes.entries()) {
      const overlaps = ([, b]) =>
        b.left < a.right - 1 && a.left < b.right - 1 && b.top < a.bottom - 1 && a.top < b.bottom - 1;
      if (boxes.slice(index + 1).some(overlaps)) cut.push(`overlapped: ${element.textContent}`);
    }
  }
  return cut;
}

/** Whether the reader sees the middle of the element's first line, with nothing over it. */
export function isInSight(element: Element): boolean {
  const { left, top, width } = element.getBoundingClientRect();
  return element.contains(document.elementFromPoint(left + width / 2, top + 6));
}

/** Each row in the diagram's frame, with its place there. */
export function rowsInSight(): string[] {
  const frame = document.querySelector('.diagram').getBoundingClientRect();
  return [...document.querySelectorAll('.row')].flatMap((row) => {
    const { top } = row.getBoundingClientRect();
    return top >= frame.top && top < frame.bottom ? `${Math.round(top - frame.top)} ${row.textContent}` : [];
  });
}
