// The form of a row about something that Nova acts on and the model does not, and the tests that rows share.

import { parseCpuSet } from './cpu-sets.ts';
import { parseInteger } from './numbers.ts';
import type { Versions } from './versions.ts';
import type { Flavor } from './views.ts';

type Texts = Readonly<Record<string, string>>;

export const KINDS = ['extra spec', 'image property', 'hint', 'aggregate key', 'option', 'filter', 'weigher'] as const;
export type Kind = (typeof KINDS)[number];

/** What a spec or an image property is read together with. */
export interface Asked {
  readonly name: string;
  readonly flavor: Flavor;
  readonly specs: Texts;
  readonly image: Texts;
  readonly volume: boolean;
}

export interface UnmodelledRow extends Versions {
  /** By kind, names parted by spaces, in which `*` stands for any text. An option is `section.option`. */
  readonly names: Partial<Record<Kind, string>>;
  /** What Nova does with it, as a sentence. */
  readonly cause: string;
  /** Nova reads it only if this filter is enabled or this option set, or in the course of `moves` or `live migrations`. */
  readonly needs?: string;
  /** Words before its name, if only that side of it is left out. */
  readonly opening?: string;
  /** Which values count, in words. Without it, any that is not empty does. */
  readonly when?: string;
  /** The same for a spec or an image property, as a test. */
  readonly asks?: (value: string, asked: Asked) => boolean;
  /** The same for an option. */
  readonly sets?: (value: string) => boolean;
}

/** As Nova reads a spec: any other word is false. */
const isTrue = (value = ''): boolean => /^(1|t|true|on|y|yes)$/i.test(value.trim());
const isFalse = (value: string): boolean => /^(0|false|off|no)$/i.test(value.trim());

type Condition = Pick<UnmodelledRow, 'when' | 'asks' | 'sets'>;

const only = (when: string, test: (value: string) => boolean): Condition => ({ when, asks: test, sets: test });

export const IF_TRUE = only('true', isTrue);
export const IF_ON = only('true', (value) => !isFalse(value));
export const IF_OFF = only('false', isFalse);
export const IF_POSITIVE = only('above 0', (value) => !(parseInteger(value) <= 0));

export const IF_AMOUNT: Condition = {
  when: "above 0, or 0 in place of the flavor's own amount",
  asks: (value, { name }) => parseInteger(value) >= (/:(VCPU|MEMORY_MB|DISK_GB)$/.test(name) ? 0 : 1),
};

export const being = (word: string): Condition => only(`\`${word}\``, (value) => value === word);

export const unless = (...words: string[]): Condition =>
  only(`not ${words.map((word) => `\`${word}\``).join(' or ')}`, (value) => !words.includes(value));

/** The flavor's `hw:KEY`, or else the image's `hw_KEY`. */
export const either = ({ specs, image }: Asked, key: string): string | undefined =>
  specs[`hw:${key}`] || image[`hw_${key}`] || undefined;

export const isEncrypted = (asked: Asked, key: string): boolean => isTrue(either(asked, key));

export const isPinned = (asked: Asked): boolean =>
  either(asked, 'cpu_policy') === 'dedicated' ||
  Object.entries(asked.specs).some(([name, value]) => /^resources\d*:PCPU$/.test(name) && parseInteger(value) > 0);

/** A pinned guest with a mask that spares some of its CPUs is placed like any other pinned guest. */
export function realtimeMatters(value: string, asked: Asked): boolean {
  const { specs, image, flavor } = asked;
  const mask = (image.hw_cpu_realtime_mask || specs['hw:cpu_realtime_mask'] || '').trim();
  const cpus = parseCpuSet(mask.startsWith('^') ? `0-${flavor.vcpus - 1},${mask}` : mask) ?? [];
  const most = specs['hw:emulator_threads_policy'] ? flavor.vcpus : flavor.vcpus - 1;
  const isSound = cpus.length > 0 && cpus.length <= most && cpus.every((cpu) => cpu < flavor.vcpus);
  return isTrue(value) && !(isSound && isPinned(asked));
}

export const locksWithoutPages = (value: string, asked: Asked): boolean =>
  isTrue(value) && either(asked, 'mem_page_size') === undefined;

export function contradictsFlavor(value: string, { name, specs }: Asked): boolean {
  const own = specs[name.replace('_', ':')];
  return own !== undefined && isTrue(own) !== isTrue(value);
}

export function exceedsFlavor(value: string, asked: Asked): boolean {
  const key = asked.name.slice('hw_'.length);
  const isPreference = /^cpu_(?!max_)/.test(key);
  const most = parseInteger((isPreference ? either(asked, key.replace('_', '_max_')) : asked.specs[`hw:${key}`]) ?? '');
  return most > 0 && parseInteger(value) > most;
}

export function outgrowsFlavor(value: string, { name, flavor, volume }: Asked): boolean {
  if (name === 'min_ram') return parseInteger(value) > flavor.memory_mb;
  return !volume && flavor.root_gb > 0 && parseInteger(value) > flavor.root_gb;
}

/** The suffix of the request group to which a `resources` or `trait` spec belongs. It is empty for the main group. */
export const groupOf = (name: string): string | undefined => /^(?:resources|trait)([\w-]{0,64}):/.exec(name)?.[1];

function groupsWithResources(specs: Texts): Set<string | undefined> {
  const named = Object.keys(specs).filter((name) => name.startsWith('resources') && groupOf(name));
  return new Set(named.filter((name) => parseInteger(specs[name] ?? '') > 0).map(groupOf));
}

export function lacksGroupPolicy(_: string, { name, specs }: Asked): boolean {
  const groups = groupsWithResources(specs);
  return groups.has(groupOf(name)) && groups.size > 1 && !['none', 'isolate'].includes(specs.group_policy ?? '');
}

export const lacksResources = (value: string, { name, specs }: Asked): boolean =>
  Boolean(groupOf(name)) && ['required', 'forbidden'].includes(value) && !groupsWithResources(specs).has(groupOf(name));
