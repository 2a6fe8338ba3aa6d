// Nova's releases and versions, and the way in which a row says which of them it holds for.

import { quoted } from '../base/printable.ts';
import { didYouMean } from '../base/suggest.ts';

/** A series by name or number (`train`, `2024.1`), a version (`27.1.0`), or `patched`. It is in lower case. */
export type ReleaseName = string;

/**
 * Oldest first: the version that the series' name stands for, then its names. That is its last version, except for
 * the three that are checked against running Nova, and for Grizzly, whose known reports are from its first.
 */
const SERIES = `
  2010.1=austin 2011.1=bexar 2011.2=cactus 2011.3.1=diablo 2012.1.3=essex 2012.2.4=folsom 2013.1=grizzly
  2013.2.4=havana 2014.1.5=icehouse 2014.2.4=juno 2015.1.4=kilo 12.0.6=liberty 13.1.4=mitaka 14.1.0=newton
  15.1.5=ocata 16.1.8=pike 17.0.13=queens 18.3.0=rocky 19.3.2=stein 20.6.1=train 21.2.4=ussuri 22.0.1=victoria
  23.2.2=wallaby 24.2.1=xena 25.3.0=yoga 26.2.2=zed 27.5.1=antelope=2023.1 28.3.1=bobcat=2023.2
  29.4.0=caracal=2024.1 30.3.0=dalmatian=2024.2 31.0.0=epoxy=2025.1 32.2.1=flamingo=2025.2 33.0.2=gazpacho=2026.1
  34.0.0=hibiscus=2026.2 35.0.0=2027.1`
  .trim()
  .split(/\s+/)
  .map((entry) => {
    const [version = '', ...names] = entry.split('=');
    return { version, names: [...names, numberOf(version)] };
  });

/** What all versions of a series begin with: a year and a half until Kilo, and then a major version. */
function numberOf(version: string): string {
  return /^(\d{4}\.\d|\d\d)(?=\.|$)/.exec(version)?.[1] ?? '';
}

/** Nothing older was read, so the rows speak of this version and later ones. */
export const OLDEST_READ = '2013.1';

/** The Nova version that a name stands for, if it is a release's. `patched` is Zed with its defects fixed. */
export function versionOf(name: ReleaseName): string | undefined {
  const word = name === 'patched' ? 'zed' : name.replace(/^(202\d\.\d)\.\d+$/, '$1');
  const series = SERIES.find(({ names }) => names.includes(word));
  if (series) return series.version;
  const isVersion = /^(\d{4}\.\d|\d\d(\.\d{1,3})?)\.\d{1,3}$/.test(word);
  return isVersion && SERIES.some(({ version }) => numberOf(version) === numberOf(word)) ? word : undefined;
}

/** A name as the user wrote it, in its canonical spelling, unless it is no release's. */
export function releaseNamed(written: string): ReleaseName | undefined {
  const name = written.trim().toLowerCase();
  return versionOf(name) === undefined ? undefined : name;
}

/** The cause to give for a name that is no release's. */
export function unknownRelease(name: string): string {
  const hint = didYouMean(name, ['patched', ...SERIES.flatMap(({ names }) => names.slice(0, -1))]);
  return `unknown release ${quoted(name)}.${hint || ' Give a name such as zed, a number such as 2024.1, or a Nova version such as 27.1.0.'}`;
}

/** Sorts versions: the place of the series, and then the place within it. */
function placeOf(version: string): { series: number; within: number } {
  const number = numberOf(version);
  const [, minor = 0, patch = 0] = version.slice(number.length).split('.').map(Number);
  return { series: SERIES.findIndex(({ names }) => names.includes(number)), within: minor * 1000 + patch };
}

/** The first version with a change. A list has the first of each stable branch that took it, oldest first. */
type Landed = string | readonly string[];

/** The versions that have the change `from` and lack the change `until`. An end that is left out is open. */
export interface Versions {
  readonly from?: Landed;
  readonly until?: Landed;
}

function hasLanded(landed: Landed, version: string): boolean {
  const { series, within } = placeOf(version);
  const firsts = [landed].flat().map(placeOf);
  return (
    firsts.every((first) => series > first.series) ||
    firsts.some((first) => series === first.series && within >= first.within)
  );
}

export function isAmong(version: string, { from, until }: Versions): boolean {
  return (from === undefined || hasLanded(from, version)) && (until === undefined || !hasLanded(until, version));
}
