// Text and numbers as Python reads and writes them, which is what oslo.config inherits.
import { parseDecimal, parseInteger } from '../../nova/numbers.ts';

const isSpace = (character = ''): boolean =>
  /\p{White_Space}/u.test(character) || (character >= '\x1c' && character <= '\x1f');

export function stripEnd(text: string, drops: (character?: string) => boolean = isSpace): string {
  let end = text.length;
  while (end > 0 && drops(text[end - 1])) end--;
  return text.slice(0, end);
}

export function strip(text: string): string {
  let start = 0;
  while (isSpace(text[start])) start++;
  return stripEnd(text.slice(start));
}

/** The digits of every script count, and each script has its ten in a row. */
function digitValue(digit: string): string {
  const code = digit.codePointAt(0) ?? 0;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

/** A number as `int` or `float` reads it, or undefined where that raises an error. */
export function parseNumber(text: string, type: 'integer' | 'real'): number | undefined {
  const special = /^[+-]?(inf|infinity|nan)$/i.test(text);
  if (special && type === 'real') return Number(text.replace(/inf.*/i, 'Infinity'));
  const amount = (type === 'real' ? parseDecimal : parseInteger)(text.replace(/\p{Nd}/gu, digitValue));
  return Number.isNaN(amount) ? undefined : amount + 0;
}

export function realText(value: number): string {
  if (!Number.isFinite(value)) return String(value).toLowerCase().replace('infinity', 'inf');
  const size = Math.abs(value);
  if (size >= 1e16 || (size > 0 && size < 1e-4)) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

export function listText(items: readonly string[]): string {
  const literal = (item: string): string =>
    item.includes("'") && !item.includes('"')
      ? JSON.stringify(item)
      : `'${JSON.stringify(item).slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
  return `[${items.map(literal).join(', ')}]`;
}
