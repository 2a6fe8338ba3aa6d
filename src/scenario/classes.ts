import { unknownName } from '../base/suggest.ts';
import { SHORT_FILTER_NAME } from '../nova/classes.ts';
import { ALL_WEIGHERS, NOVA_FILTERS, NOVA_WEIGHERS } from '../nova/names.ts';
import { hasPlacement, isIn, lacksClass, type ReleaseName } from '../nova/releases.ts';
import { FILTER_NAMES, RETIRED_FILTERS } from '../ranking/filters/built-in.ts';
import { WEIGHER_NAMES } from '../ranking/weighers/built-in.ts';
import { FILTER_LIMITS } from '../resources/limits.ts';
import type { IgnoredConfig } from './ignored-config.ts';
import type { Path, Problems } from './problems.ts';

export interface ClassContext {
  readonly release: ReleaseName;
  readonly ignored: IgnoredConfig;
  /** The lists were written for another release, so a filter that this one lacks is no mistake. */
  readonly changesRelease?: boolean;
  /** Plugins that are not loaded yet may define any filter or weigher. */
  readonly hasPlugins: boolean;
  /** `available_filters` is set, and has not been imported. */
  readonly offersFilters?: boolean;
  readonly extraFilters?: readonly string[];
  readonly extraWeighers?: readonly string[];
  /** The classes that a dotted name has brought in or will, each by a dotted name. By default none is imported. */
  readonly imported?: (dotted: string) => readonly string[];
}

type Keep = (word: string, place: Path, written: string) => boolean;

const ANTI_AFFINITY = 'ServerGroupAntiAffinityFilter';
const GRIZZLY_ANTI_AFFINITY = 'GroupAntiAffinityFilter';

const DOTTED = /^[A-Za-z_]\w*(\.[A-Za-z_]\w*)+$/;
const MODELLED = new Set([...FILTER_NAMES, ...RETIRED_FILTERS, ...WEIGHER_NAMES, ALL_WEIGHERS, 'all_filters']);
const IF_AVAILABLE = 'Those of available_filters are imported only with --python, or "python" in the library.';
const HOW_TO_IMPORT = 'Give --python, or "python" in the library, to import it, or a plugin that defines it.';

export const classNameOf = (name: string): string => (DOTTED.test(name) ? name.replace(/^.*\./, '') : name);

/** Such a class is modelled, and so never imported. */
export const isNovasOwn = (dotted: string): boolean =>
  /^nova\.scheduler\.(filters|weights)\./.test(dotted) && MODELLED.has(classNameOf(dotted));

/** The classes of this kind that a dotted name imports. They stay dotted, so that the scenario says where they are from. */
function importedAs(word: string, context: ClassContext, extras: readonly string[] = []): readonly string[] {
  if (!DOTTED.test(word) || isNovasOwn(word)) return [];
  return (context.imported?.(word) ?? []).filter((path) => context.hasPlugins || extras.includes(classNameOf(path)));
}

function keeper(
  kind: string,
  known: string[],
  real: readonly string[],
  context: ClassContext,
  problems: Problems,
): Keep {
  const advice = kind === 'filter' && context.offersFilters ? ` ${IF_AVAILABLE}` : '';
  return (word, place, written) => {
    if (known.includes(word)) {
      context.ignored.remove(word);
      return true;
    }
    if (real.includes(word)) context.ignored.add(word, place);
    else if (context.hasPlugins) return true;
    else if (written === word) problems.error(place, () => unknownName(kind, word, [...known, ...real]) + advice);
    else if (context.imported?.(written).length) problems.error(place, `${written} is no ${kind}.`);
    else problems.error(place, `${kind} ${written} is not one of Nova's own. ${HOW_TO_IMPORT}`);
    // A plugin may also stand in for one of Nova's, which the next reading finds out.
    return context.hasPlugins;
  };
}

/** The modelled filters among those written, by today's names. */
export function readFilters(
  written: readonly string[],
  path: Path,
  context: ClassContext,
  problems: Problems,
): string[] {
  const { release, extraFilters = [] } = context;
  const keep = keeper('filter', [...FILTER_NAMES, ...RETIRED_FILTERS], NOVA_FILTERS, context, problems);
  if (context.changesRelease && !hasPlacement(release) && !written.some((word) => FILTER_LIMITS.has(word))) {
    const cause = `${release} has no Placement, and enabled_filters has no RamFilter, CoreFilter or DiskFilter`;
    problems.warn(path, `${cause}, so nothing checks capacity.`);
  }
  return written.flatMap((item) => {
    const word = classNameOf(item);
    // The class's name ends the path, so that a list's item is located on its own line.
    const place = [...path, word];
    const imported = importedAs(item, context, extraFilters);
    if (imported.length > 0 || extraFilters.includes(word)) {
      context.ignored.remove(word);
      return imported.length > 0 ? imported : word;
    }
    if (word === GRIZZLY_ANTI_AFFINITY) {
      if (isIn(release, SHORT_FILTER_NAME)) return ANTI_AFFINITY;
      problems.error(place, `filter ${word} is an old name. Write it as ${ANTI_AFFINITY}.`);
      return [];
    }
    if (RETIRED_FILTERS.includes(word) && lacksClass(release, word)) {
      const cause = `${release} has no ${word}: Placement replaced it.`;
      if (context.changesRelease) problems.warn(place, `${cause} It is dropped.`);
      else problems.error(place, `${cause} Remove it, or use a release that has it, such as mitaka.`);
      return [];
    }
    return keep(word, place, item) ? word : [];
  });
}

/** The modelled weighers among those written. `all_weighers` stays as it is, to follow a change of release. */
export function readWeighers(
  written: readonly string[],
  path: Path,
  context: ClassContext,
  problems: Problems,
): string[] | undefined {
  const known = [...WEIGHER_NAMES, ALL_WEIGHERS, ...(context.extraWeighers ?? [])];
  const keep = keeper('weigher', known, NOVA_WEIGHERS, context, problems);
  const classes = written.flatMap((item) => {
    const word = item.replace(/^.*\./, '');
    const imported = importedAs(item, context, context.extraWeighers);
    if (imported.length === 0) return keep(word, [...path, word], item) ? word : [];
    context.ignored.remove(word);
    return imported;
  });
  // Alone, it is the default.
  return written.length === 1 && classes.join() === ALL_WEIGHERS ? undefined : classes;
}
