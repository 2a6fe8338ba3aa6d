import { quoted } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';
import { RELEASES, type ReleaseName } from './releases.ts';

const MODELLED = Object.keys(RELEASES) as ReleaseName[];

/** OpenStack's releases, oldest first, each with its number if it has one. */
const HISTORY: readonly (readonly string[])[] = `
  austin=2010.1 bexar=2011.1 cactus=2011.2 diablo=2011.3 essex=2012.1 folsom=2012.2 grizzly=2013.1 havana=2013.2
  icehouse=2014.1 juno=2014.2 kilo=2015.1 liberty mitaka newton ocata pike queens rocky stein train ussuri victoria
  wallaby xena yoga zed antelope=2023.1 bobcat=2023.2 caracal=2024.1 dalmatian=2024.2 epoxy=2025.1 flamingo=2025.2
  gazpacho=2026.1 hibiscus=2026.2 2027.1`
  .trim()
  .split(/\s+/)
  .map((names) => names.split('='));

const placeByName = (word: string): number => HISTORY.findIndex((names) => names.includes(word));

/** Nova has numbered its own versions since this release, one major version each. */
const FIRST_VERSIONED = { release: 'liberty', major: 12 };

/** The first release that behaves most like each modelled one, newest first. */
const STANDS_FROM: readonly (readonly [string, ReleaseName])[] = [
  // Lower allocation ratios.
  ['antelope', '2026.1'],
  // The scheduler claims in Placement.
  ['pike', 'zed'],
  // Server groups, the late check and scaled weights.
  ['icehouse', 'mitaka'],
  ['austin', 'grizzly'],
];

const fold = (name: string): string => name.trim().toLowerCase();

/** The index in `HISTORY` of a name, a number such as `2024.1` or a Nova version such as `29.2.0`; -1 for none. */
function placeOf(name: string): number {
  const word = fold(name);
  const major = Number(/^(\d\d)(\.\d+){0,2}$/.exec(word)?.[1]);
  if (!(major >= FIRST_VERSIONED.major)) return placeByName(word.replace(/^(\d{4}\.\d)\.\d+$/, '$1'));
  const place = placeByName(FIRST_VERSIONED.release) + major - FIRST_VERSIONED.major;
  return place < HISTORY.length ? place : -1;
}

/** How the notice ends that `release` stands in for another. */
export const standInNotice = (release: ReleaseName): string => `is not modelled, so the nearest is used: ${release}.`;

/** The modelled release for any name of an OpenStack release, with a notice unless it is that very release. */
export function nearestRelease(name: string): { release: ReleaseName; notice?: string } | undefined {
  const modelled = MODELLED.find((release) => release === fold(name));
  if (modelled) return { release: modelled };
  const place = placeOf(name);
  const release = STANDS_FROM.find(([first]) => place >= placeByName(first))?.[1];
  if (release === undefined) return undefined;
  if (place === placeByName(release)) return { release };
  return { release, notice: `release ${quoted(name)} ${standInNotice(release)}` };
}

/** The cause to give for a name that `nearestRelease` does not know. */
export function unknownRelease(name: string): string {
  const hint = didYouMean(name, [...MODELLED, ...HISTORY.flat()]);
  return `unknown release ${quoted(name)}.${hint || ` Modelled: ${MODELLED.join(', ')}. Other OpenStack releases get the nearest.`}`;
}

/** Whether that release's Nova silently ignores the old names of scheduling options, as it does from Xena on. */
export function ignoresOldOptionNames(name: string): boolean {
  return fold(name) === 'patched' || placeOf(name) >= placeByName('xena');
}
