import { z } from 'zod';
import { parseDurationMs } from '../base/duration.ts';
import { printable, quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { LIMITS } from './limits.ts';
import { type Path, type Problems, pathText } from './problems.ts';

type Context = z.core.$RefinementCtx;

// zod passes issues on as call arguments, so too many would overflow the stack.
const KEPT_ISSUES = 1000;

export function isMapping(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === '[object Object]';
}

function shown(value: unknown): string {
  if (typeof value === 'string') return quoted(value);
  if (value === null) return 'empty';
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a mapping';
  return typeof value === 'function' ? 'a function' : String(value);
}

/** A cause that starts with a space continues the name of the value at fault. */
export function reject(context: Context, cause: string, path: Path = []): never {
  context.issues.push({ code: 'custom', message: cause, path: [...path], input: undefined });
  return z.NEVER;
}

function mismatch(expected: string, value: unknown): string {
  return value === undefined ? ` is missing. It must be ${expected}.` : ` must be ${expected}, not ${shown(value)}.`;
}

/** Reports the schema's complaints, placed under `path`, and gives undefined if there were any. */
export function validate<T>(schema: z.ZodType<T>, value: unknown, path: Path, problems: Problems): T | undefined {
  const result = schema.safeParse(value);
  for (const issue of result.error?.issues ?? []) {
    const place = [...path, ...issue.path];
    const lastKey = place.findLastIndex((key) => typeof key === 'string');
    const subject = issue.message.startsWith(' ') ? pathText(place.slice(Math.max(lastKey, 0))) || 'the input' : '';
    problems.error(place, subject + issue.message);
  }
  return result.data;
}

export function scalar<T>(expected: string, read: (value: unknown) => T | undefined): z.ZodType<T> {
  return z.transform((value: unknown, context) => read(value) ?? reject(context, mismatch(expected, value)));
}

/** A union whose member is picked beforehand, so that errors speak of that member alone. */
export function choose<T>(pick: (value: unknown) => z.ZodType<T>): z.ZodType<T> {
  return z.transform((value: unknown, context) => {
    const result = pick(value).safeParse(value);
    for (const issue of result.error?.issues.slice(0, KEPT_ISSUES) ?? []) reject(context, issue.message, issue.path);
    return result.success ? result.data : z.NEVER;
  });
}

export function textOf(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value) : undefined;
}

function numberOf(value: unknown): number | undefined {
  const written = typeof value === 'string' && /\d/.test(value) ? Number(value.replace(/(?<=\d)_(?=\d)/g, '')) : value;
  // Adding 0 turns -0, which JSON cannot keep, into 0.
  return typeof written === 'number' && Number.isFinite(written) ? written + 0 : undefined;
}

export const text = scalar('text', textOf);

/** The numbers that `count` and `burst` append are free, so that a scenario can be read again once written out. */
const SHORT_ENOUGH = new RegExp(`^.{1,${LIMITS.nameLength}}(-\\d{1,6})*$`);

export const name = scalar(`a name of 1 to ${LIMITS.nameLength} printable characters`, (value) => {
  const word = textOf(value);
  return word?.trim() && SHORT_ENOUGH.test(word) && printable(word) === word ? word : undefined;
});

export function integer(min: number, max = Number.MAX_SAFE_INTEGER): z.ZodType<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `of at least ${min}` : `from ${min} to ${max}`;
  return scalar(min === Number.MIN_SAFE_INTEGER ? 'a whole number' : `a whole number ${range}`, (value) => {
    const amount = numberOf(value);
    return amount !== undefined && Number.isInteger(amount) && amount >= min && amount <= max ? amount : undefined;
  });
}

export function real(min = -Infinity, max = Infinity): z.ZodType<number> {
  const range = max < Infinity ? ` from ${min} to ${max}` : min > -Infinity ? ` of at least ${min}` : '';
  return scalar(`a number${range}`, (value) => {
    const amount = numberOf(value);
    return amount !== undefined && amount >= min && amount <= max ? amount : undefined;
  });
}

export const nonNegative = real(0);

export const flag = scalar('true or false', (value) => {
  const word = textOf(value)?.trim() ?? '';
  if (/^(true|yes|on|1)$/i.test(word)) return true;
  return /^(false|no|off|0)$/i.test(word) ? false : undefined;
});

export const duration = scalar('a duration with its unit, such as 5ms or 10s', (value) => {
  const written = value === 0 || value === '0' ? '0ms' : value;
  return typeof written === 'string' && parseDurationMs(written) !== undefined ? written : undefined;
});

/** One of a few words, in any case, with `-`, `_` or a space between its parts. */
export function oneOf<const T extends string | boolean>(kind: string, values: readonly T[]): z.ZodType<T> {
  const fold = (word: string): string => word.trim().toLowerCase().replace(/[-_ ]/g, '');
  const bySpelling = new Map(values.map((value) => [fold(String(value)), value]));
  return z.transform((value: unknown, context) => {
    const word = textOf(value);
    if (word === undefined) return reject(context, mismatch(`one of ${values.join(', ')}`, value));
    return bySpelling.get(fold(word)) ?? reject(context, unknownName(kind, word, values.map(String)));
  });
}

export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  const items = z.array(item, { error: (issue) => mismatch('a list', issue.input) });
  return choose(() => items);
}

export function oneOrMore<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.preprocess((value) => (textOf(value) === undefined ? value : [value]), list(item));
}

export const commaList: z.ZodType<string[]> = oneOrMore(text).transform((items) =>
  items.flatMap((item) => item.split(',').map((word) => word.trim())).filter(Boolean),
);

/** A mapping with keys of the user's choice. It goes through a Map because zod's record drops `__proto__`. */
export function dictionary<T>(item: z.ZodType<T>): z.ZodType<Record<string, T>> {
  const mapping = z
    .preprocess(
      (value, context) =>
        isMapping(value)
          ? new Map(Object.entries(value).filter(([, entry]) => entry !== undefined))
          : reject(context, mismatch('a mapping', value)),
      z.map(name, item),
    )
    .transform((entries) => Object.fromEntries(entries));
  return choose(() => mapping);
}

/** A mapping with fixed keys. A key with no value counts as omitted. */
export function fields<Shape extends z.ZodRawShape>(
  kind: string,
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value, context) => {
    if (!isMapping(value)) return reject(context, mismatch('a mapping', value));
    const given: Record<string, unknown> = {};
    for (const key of Object.keys(value).slice(0, KEPT_ISSUES)) {
      if (!Object.hasOwn(shape, key)) reject(context, unknownName(kind, key, Object.keys(shape)), [key]);
      else if (value[key] !== null && value[key] !== undefined) given[key] = value[key];
    }
    return given;
  }, z.object(shape));
}
