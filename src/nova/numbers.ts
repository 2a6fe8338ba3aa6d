// Number() is too lenient for metadata: it reads "" as 0 and "0x10" as 16, and Nova refuses both.
const DIGITS = String.raw`\d+(?:_\d+)*`;
const INTEGER = new RegExp(`^[+-]?${DIGITS}$`);
const DECIMAL = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, 'i');

function parseAs(syntax: RegExp, text: string): number {
  return syntax.test(text.trim()) ? Number(text.replaceAll('_', '')) : Number.NaN;
}

/** A whole number in Python's syntax, or NaN. */
export function parseInteger(text: string): number {
  return parseAs(INTEGER, text);
}

/** A decimal number in Python's syntax, or NaN. */
export function parseDecimal(text: string): number {
  return parseAs(DECIMAL, text);
}
