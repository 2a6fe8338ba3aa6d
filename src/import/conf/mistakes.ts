// What a file says that Nova never acts on. Only names that we know are quoted, as any other text may be a secret.

import { didYouMean } from '../../base/suggest.ts';
import { OTHER_OPTIONS } from '../../nova/names.ts';
import { type Assignment, at, LOST_SECTION, type ParsedConf, type Place } from './parse.ts';
import { label, REGISTRY, type Registered, registered } from './registry.ts';
import type { Dialect, SetOption } from './values.ts';

/** `ignored` is the name under which a scenario keeps what is not modelled. */
export type Finding = readonly [place: Place, cause: string, ignored?: string];

const SHOWN_REFUSALS = 5;

/** Other sections have options of their own by these names. */
const COMMON_NAMES = /^(workers|driver|alias|required|instances|cores|ram|report_interval|rpc_response_timeout)$/;

const fold = (name: string): string => name.toLowerCase().replace(/[-_\s]/g, '');

const BY_SPELLING = new Map<string, Registered[]>();
for (const option of REGISTRY) {
  for (const spelling of new Set([option.name, option.oldName ?? option.name].map(fold))) {
    BY_SPELLING.set(spelling, [...(BY_SPELLING.get(spelling) ?? []), option]);
  }
}

export function refusalsOf({ refusals }: ParsedConf): Finding[] {
  const findings = refusals.slice(0, SHOWN_REFUSALS).map((refusal, index): Finding => {
    const rest = index === 0 ? ' What can still be read was imported.' : '';
    return [refusal, `Nova would refuse this file: ${refusal.cause}.${rest}`];
  });
  const next = refusals[SHOWN_REFUSALS];
  if (next) findings.push([next, `Nova would refuse ${refusals.length - SHOWN_REFUSALS} more lines, from here on.`]);
  return findings;
}

function oldName(option: Registered, dialect: Dialect): string {
  const opening = `[DEFAULT] ${option.oldName} is the old name of ${label(option)}.`;
  if (option.oldUntil === undefined) return `${opening} It is accepted.`;
  const since = `Nova ignores it from ${option.oldUntil.name} on`;
  return dialect.readsOldName(option)
    ? `${opening} It is accepted, but ${since}.`
    : `${opening} ${since}, so it is ignored. For an older cloud, name its release with --release.`;
}

function misplaced({ section, key }: Assignment): string | undefined {
  const candidates = BY_SPELLING.get(fold(key)) ?? [];
  const near = candidates.find((option) => fold(option.section) === fold(section));
  const isStrayWorkers = key === 'workers' && section === 'filter_scheduler';
  const option = near ?? (COMMON_NAMES.test(key.toLowerCase()) && !isStrayWorkers ? undefined : candidates[0]);
  if (option === undefined) return undefined;
  const known = fold(key) === fold(option.name) ? option.name : option.oldName;
  const here = /^[\w -]{1,40}$/.test(section) ? `[${section}]` : 'this section';
  const isHome = section === option.section || (section === 'DEFAULT' && known === option.oldName);
  let cause = `is in the wrong section, ${here}`;
  if (key !== known && isHome) cause = 'is misspelt, as case and "_" matter';
  else if (isHome) cause = `is an old name, which does not count in ${here}`;
  return `${known} ${cause}, so Nova ignores it and it is not imported. Write it as ${label(option)}.`;
}

function unknown({ section, key }: Assignment): string | undefined {
  if (section !== 'scheduler' && section !== 'filter_scheduler') return undefined;
  if (OTHER_OPTIONS[section].includes(key)) return `${label({ section, name: key })} is not modelled and is left out.`;
  const names = REGISTRY.filter((option) => option.section === section).map(({ name }) => name);
  return `this is no known option of [${section}], and is left out.${didYouMean(key, names)}`;
}

export function namingMistakes({ assignments }: ParsedConf, dialect: Dialect): Finding[] {
  return assignments.flatMap((assignment): Finding[] => {
    const { section, key, lines } = assignment;
    const findings: Finding[] = [];
    for (const [index, line] of lines.entries()) {
      const name = index > 0 && /^(\w+)\s*[=:]/.exec(line)?.[1];
      if (!name || !BY_SPELLING.has(fold(name))) continue;
      const cause = `${name} is indented, so Nova reads it as part of the value above and it is not imported.`;
      findings.push([{ ...assignment, line: assignment.line + index }, cause]);
    }
    if (section === LOST_SECTION || registered(section, key)) return findings;
    const renamed = section === 'DEFAULT' && REGISTRY.find((option) => option.oldName === key);
    const cause = renamed ? oldName(renamed, dialect) : (misplaced(assignment) ?? unknown(assignment));
    return cause === undefined ? findings : [[assignment, cause], ...findings];
  });
}

/** A later file is there to override an earlier one, so that is told only when it changes the value. */
export function repetitions({ option, given, last }: SetOption): Finding[] {
  if (option.type === 'repeated') return [];
  return given
    .slice(0, -1)
    .filter(({ path, lines }) => path === last.path || lines.join() !== last.lines.join())
    .map((earlier) => {
      const how = earlier.path === last.path ? 'repeated' : 'overridden';
      return [earlier, `${label(option)} is ${how} at ${at(last)}, and only that value counts.`];
    });
}
