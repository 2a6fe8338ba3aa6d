import type { z } from 'zod';
import { mapOptions, type OptionRow, type OptionType, type OptionValue } from '../nova/options.ts';
import { parsePropertyWeight } from '../ranking/weighers/image-properties.ts';
import { commaList, flag, integer, name, real, text } from './values.ts';

const SCHEMA_BY_TYPE: Readonly<Record<OptionType, (row: OptionRow) => z.ZodType<OptionValue>>> = {
  integer: ({ min = Number.MIN_SAFE_INTEGER, max }) => integer(min, max),
  real: ({ min, max }) => real(min, max),
  flag: () => flag,
  name: () => name,
  text: () => text,
  'text or none': () => text.nullable().transform((value) => value || null),
  list: () => commaList,
  'property weights': () =>
    commaList.refine((entries) => entries.every(parsePropertyWeight), {
      error: ' must list property=weight pairs, such as os_distro=2.',
    }),
};

export const OPTION_SCHEMAS = mapOptions((row) => SCHEMA_BY_TYPE[row.type](row));
