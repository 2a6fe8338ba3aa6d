import type { Settings } from '../../nova/options.ts';
import type { Assignment, ParsedConf } from './parse.ts';
import { listText, parseNumber, realText, strip, stripEnd } from './python.ts';
import { REGISTRY, type Registered, registered, type Value } from './registry.ts';

export interface Dialect {
  readonly defaults: Settings;
  readsOldName(option: Registered): boolean;
}

type Reading =
  | { readonly error: string }
  | {
      readonly value: Value;
      /** An indented line that looks like another option became part of the value, so it may hold a secret. */
      readonly swallows: boolean;
    };

export interface SetOption {
  readonly option: Registered;
  /** Every assignment that Nova sees, the one that counts last. */
  readonly given: readonly Assignment[];
  readonly last: Assignment;
  readonly reading: Reading;
}

/** What oslo.config raises on reading an option. The message never holds the value. */
class ValueError extends Error {}

const REFERENCE = /\$(?:\$|([_a-z][._a-z0-9]*)|\{([_a-z][._a-z0-9]*)\})/gi;
const LONGEST_VALUE = 100_000;

function fail(cause: string): never {
  throw new ValueError(cause);
}

function refuse(cause: string): never {
  return fail(`${cause}, so Nova would refuse it`);
}

function convert(text: string, { type, min = Number.NEGATIVE_INFINITY }: Registered): Value {
  if (type === 'text' || type === 'repeated') return text;
  if (type === 'list') {
    const items = stripEnd(strip(text), (character) => character === ',');
    return items === '' ? [] : items.split(',').map(strip);
  }
  if (type === 'flag') {
    if (!/^(true|yes|on|1|false|no|off|0)$/i.test(text)) refuse('is not true or false');
    return /^(true|yes|on|1)$/i.test(text);
  }
  if (strip(text) === '') return null;
  const amount = parseNumber(strip(text), type);
  if (amount === undefined) refuse(type === 'real' ? 'is not a number' : 'is not a whole number');
  return amount < min ? refuse(`is below its minimum of ${min}`) : amount;
}

function asText(value: Value, { type }: Registered): string {
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (typeof value === 'number') return type === 'real' ? realText(value) : String(value);
  return typeof value === 'string' ? value : value === null ? '' : listText(value);
}

function referredTo(reference: string, from: Registered): Registered {
  const [, section = from.section, name = reference] = /^([^.]*)\.(.*)$/.exec(reference) ?? [];
  if (reference.startsWith('DEFAULT.')) refuse('names the section DEFAULT after "$"');
  const target = registered(section, name) ?? registered('DEFAULT', reference);
  return target ?? fail('refers with "$" to something other than a scheduling option, which is never followed');
}

export function defaultOf({ section, name, default: own }: Registered, defaults: Settings): Value {
  const sections: Readonly<Record<string, object>> = { ...defaults };
  if (own !== undefined) return own;
  return new Map<string, Value>(Object.entries(sections[section] ?? {})).get(name.replace(/^initial_/, '')) ?? null;
}

/** A later file beats an earlier one; within a file the current name beats the old, wherever each stands. */
function assignmentsOf(option: Registered, files: readonly ParsedConf[], dialect: Dialect): Assignment[] {
  const oldName = dialect.readsOldName(option) ? option.oldName : undefined;
  return files.flatMap(({ assignments }) => [
    ...assignments.filter(({ section, key }) => section === 'DEFAULT' && key === oldName),
    ...assignments.filter(({ section, key }) => section === option.section && key === option.name),
  ]);
}

/** The scheduling options that the files set, each with the value or the error that oslo.config would give. */
export function readOptions(files: readonly ParsedConf[], dialect: Dialect): SetOption[] {
  const assignments = new Map(REGISTRY.map((option) => [option, assignmentsOf(option, files, dialect)]));
  const readings = new Map<Registered, Reading>();

  const evaluate = (option: Registered): Reading => {
    const given = assignments.get(option)?.slice(option.type === 'repeated' ? 0 : -1) ?? [];
    let swallows = given.some(({ lines }) => lines.slice(1).some((line) => /[=:]/.test(line)));
    let length = 0;
    const counted = (text: string): string => {
      length += text.length;
      return length > LONGEST_VALUE ? fail(`is longer than the limit of ${LONGEST_VALUE} characters`) : text;
    };
    const substitute = (_: string, bare?: string, braced?: string): string => {
      const reference = bare ?? braced;
      if (reference === undefined) return '$';
      const target = referredTo(reference, option);
      const reading = read(target);
      if ('error' in reading) fail('refers with "$" to itself or to an option that cannot be read');
      swallows ||= reading.swallows;
      return counted(asText(reading.value, target));
    };
    const texts = given.map(({ lines }) =>
      counted(lines.join('\n')).split('\\$').join('$$').replace(REFERENCE, substitute),
    );
    if (texts[0] === undefined) return { value: defaultOf(option, dialect.defaults), swallows };
    return { value: option.type === 'repeated' ? texts : convert(texts[0], option), swallows };
  };

  const read = (option: Registered): Reading => {
    let reading = readings.get(option);
    if (reading !== undefined) return reading;
    // Whoever meets this entry while it stands is part of a cycle.
    readings.set(option, { error: 'refers to itself' });
    try {
      reading = evaluate(option);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      reading = { error: error.message };
    }
    readings.set(option, reading);
    return reading;
  };

  return [...assignments].flatMap(([option, given]) => {
    const last = given.at(-1);
    return last === undefined ? [] : { option, given, last, reading: read(option) };
  });
}
