import { didYouMean } from '../../base/suggest.ts';
import { ALL_WEIGHERS, NOVA_FILTERS, NOVA_WEIGHERS } from '../../nova/names.ts';
import { hasPlacement, lacksClass, type ReleaseName } from '../../nova/releases.ts';
import { FILTER_NAMES, RETIRED_FILTERS } from '../../ranking/filters/built-in.ts';
import { WEIGHER_NAMES } from '../../ranking/weighers/built-in.ts';
import { FILTER_LIMITS } from '../../resources/limits.ts';
import { classNameOf } from '../../scenario/classes.ts';
import { kindOf } from '../../scenario/ignored-config.ts';
import type { LoadOptions } from '../../scenario/load.ts';
import type { Finding } from './mistakes.ts';
import type { SetOption } from './values.ts';

const KINDS = {
  filter: { modelled: [...FILTER_NAMES, ...RETIRED_FILTERS], others: NOVA_FILTERS },
  weigher: { modelled: [...WEIGHER_NAMES, ALL_WEIGHERS], others: NOVA_WEIGHERS },
};

const CLASS_NAME = /^(?=.*(filt|weigh))[\w.]{1,120}$/i;

function whyLeftOut(kind: keyof typeof KINDS, name: string, mayBeSecret: boolean, release: ReleaseName): string {
  const { modelled, others } = KINDS[kind];
  if (modelled.includes(name)) {
    return `${release} has no ${name}, so it is left out. For a cloud without Placement, add --release mitaka.`;
  }
  if (others.includes(name)) return `${kind} ${name} is not modelled and is left out.`;
  if (mayBeSecret || name.length > 120 || !CLASS_NAME.test(name)) {
    return `an item of this list is no ${kind}'s name and is left out. Look for a stray or missing comma, a quote, a comment or an indented line.`;
  }
  const advice =
    didYouMean(name, [...modelled, ...others]) ||
    ' A plugin can stand in for it. To keep it, give --plugin or --python.';
  return `${kind} ${name} is not one of Nova's own and is left out.${advice}`;
}

/** The modelled filters or weighers of a list, with a finding on the line of each other item. */
export function modelledClasses(
  { option, last, reading }: SetOption,
  items: readonly string[],
  release: ReleaseName,
  known: LoadOptions,
): { kept: string[]; findings: Finding[] } {
  const kind = option.name === 'enabled_filters' ? 'filter' : 'weigher';
  const swallows = 'swallows' in reading && reading.swallows;
  const kept: string[] = [];
  const findings: Finding[] = [];
  if (items.length === 0) findings.push([last, `${option.name} is empty, so Nova runs no ${kind} at all.`]);
  for (const item of new Set(items)) {
    const own = (kind === 'filter' ? known.extraFilters : known.extraWeighers) ?? [];
    const imported = known.imported?.(item).filter((path) => own.includes(classNameOf(path))) ?? [];
    if (imported.length > 0 || own.includes(classNameOf(item))) {
      kept.push(...(imported.length > 0 ? imported : [classNameOf(item)]));
      continue;
    }
    // Grizzly and Havana have the anti-affinity filter under a shorter name.
    const name =
      kind === 'filter' ? item.replace(/^Group(AntiAffinityFilter)$/, 'ServerGroup$1') : item.replace(/^[\w.]*\./, '');
    if (KINDS[kind].modelled.includes(name) && !(RETIRED_FILTERS.includes(name) && lacksClass(release, name))) {
      kept.push(name);
      continue;
    }
    const offset = last.lines.findIndex((line) => line.includes(item));
    const place = { ...last, line: last.line + Math.max(offset, 0) };
    findings.push([place, whyLeftOut(kind, name, swallows, release), kindOf(name) === kind ? name : undefined]);
  }
  if (kind === 'filter' && !hasPlacement(release) && !kept.some((name) => FILTER_LIMITS.has(name))) {
    findings.push([last, `with no RamFilter, CoreFilter or DiskFilter, nothing checks capacity in ${release}.`]);
  }
  return { kept, findings };
}
