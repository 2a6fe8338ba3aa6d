import { z } from 'zod';
import { mapOptions, type OptionRow, type OptionType, type OptionValue } from '../nova/options.ts';
import { parsePropertyWeight } from '../ranking/weighers/image-properties.ts';
import { commaList, flag, integer, isMapping, list, name, real, scalar, text, textOf } from './values.ts';

/** An alias as nova.conf writes it in JSON, as a mapping, or by its name alone. */
function aliasName(value: unknown): string | undefined {
  if (isMapping(value)) return textOf(value.name)?.trim() || undefined;
  const written = textOf(value)?.trim();
  if (!written?.startsWith('{')) return written && !/[,:[]/.test(written) ? written : undefined;
  try {
    return aliasName(JSON.parse(written));
  } catch {
    return undefined;
  }
}

const aliases = z
  .preprocess((value) => [value].flat(), list(scalar('a name, or JSON with a "name"', aliasName)))
  .transform((names) => [...new Set(names)]);

const SCHEMA_BY_TYPE: Readonly<Record<OptionType, (row: OptionRow) => z.ZodType<OptionValue>>> = {
  integer: ({ min = Number.MIN_SAFE_INTEGER, max }) => integer(min, max),
  real: ({ min, max }) => real(min, max),
  flag: () => flag,
  name: () => name,
  text: () => text,
  'text or none': () => text.nullable().transform((value) => value || null),
  list: () => commaList,
  aliases: () => aliases,
  'property weights': () =>
    commaList.refine((entries) => entries.every(parsePropertyWeight), {
      error: ' must list property=weight pairs, such as os_distro=2.',
    }),
};

export const OPTION_SCHEMAS = mapOptions((row) => SCHEMA_BY_TYPE[row.type](row));
