import stringWidth from 'string-width';

/** Lines up cells in columns, two spaces apart. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, stringWidth(cell));
  return rows.map((row) =>
    row
      .map((cell, index) => cell + ' '.repeat((widths[index] ?? 0) - stringWidth(cell)))
      .join('  ')
      .trimEnd(),
  );
}

/** Breaks a paragraph at spaces, indenting the lines after the first. */
export function wrapped(text: string, indent = '  ', width = 118): string[] {
  const lines = [''];
  for (const word of text.split(' ')) {
    const last = lines.length - 1;
    const line = lines[last] as string;
    if (line !== '' && stringWidth(line) + stringWidth(word) >= width) lines.push(indent + word);
    else lines[last] = line === '' ? word : `${line} ${word}`;
  }
  return lines;
}
