// The options that Nova acts on and the model does not. A scenario keeps their names, so that every command can warn.

import { rowsNaming } from '../../nova/unmodelled.ts';
import { parseAlias } from './hardware.ts';
import type { Finding } from './mistakes.ts';
import type { Assignment, ParsedConf } from './parse.ts';
import { isCpuSet, label, REGISTRY } from './registry.ts';
import type { Dialect } from './values.ts';

/** The names that passed from `[DEFAULT]` to a section without a row in the registry. */
const MOVED = new Map([
  ['pci_passthrough_whitelist', ['pci', 'passthrough_whitelist']],
  ['scheduler_host_manager', ['scheduler', 'host_manager']],
  ['quota_driver', ['quota', 'driver']],
]);
const USUAL_CLASS = /\.(FilterScheduler|HostManager)$/;

function findingFor(place: Assignment, section: string, name: string, value: string): Finding[] {
  const counts = value !== '' && !USUAL_CLASS.test(value);
  const acts = counts && rowsNaming('option', `${section}.${name}`).some(({ sets }) => sets?.(value) !== false);
  return acts ? [[place, `${label({ section, name })} is not modelled and is left out.`, `${section}.${name}`]] : [];
}

export function ignoredOptions(files: readonly ParsedConf[], dialect: Dialect): Finding[] {
  const last = new Map<string, Finding[]>();
  const ofAliases: Finding[] = [];
  for (const assignment of files.flatMap(({ assignments }) => assignments)) {
    const { key, lines } = assignment;
    const isTop = assignment.section === 'DEFAULT';
    const renamed = isTop && REGISTRY.find((option) => option.oldName === key && dialect.readsOldName(option));
    const [section = '', name = ''] = renamed
      ? [renamed.section, renamed.name]
      : (isTop && MOVED.get(key)) || [assignment.section, key];
    const value = lines.join('\n').trim();
    if (section === 'pci' && name === 'alias') {
      for (const [field, given] of Object.entries(parseAlias(value) ?? {})) {
        ofAliases.push(...findingFor(assignment, section, `alias.${field}`, String(given)));
      }
    } else if (!isCpuSet({ section, name }))
      last.set(`${section}.${name}`, findingFor(assignment, section, name, value));
  }
  return [...[...last.values()].flat(), ...new Map(ofAliases.map((finding) => [finding[2], finding])).values()];
}
