// Reads the assignments of `set` and `quirk`, which mean what the flags of those names do.

import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../base/errors.ts';
import type { Model } from '../cloud/compile.ts';
import { namesKnownWith } from '../cloud/open.ts';
import type { Loaded } from '../scenario/load.ts';
import { applyOverrides } from '../scenario/overrides.ts';
import type { Scenario } from '../scenario/types.ts';
import { DEFAULT, settingsOf } from './config.ts';
import type { Assignments } from './explorer.ts';

const RELEASE = /^\s*release\s*=/;

/** A message names the command that was typed, and not its flag. */
const asTyped = (message: string): string =>
  message.replace(/^--release /gm, 'set release=').replace(/^--(?=set |quirk )/gm, '');

function written(assignments: Assignments): string[] {
  if (typeof assignments !== 'object' || assignments === null) return [String(assignments)];
  return Object.entries(assignments).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
}

export function changedScenario(model: Model, command: 'set' | 'quirk', assignments: readonly Assignments[]): Loaded {
  const all = assignments.flatMap(written);
  const release = all
    .findLast((each) => RELEASE.test(each))
    ?.replace(RELEASE, '')
    .trim();
  const overrides = command === 'quirk' ? { quirks: all } : { release, set: all.filter((each) => !RELEASE.test(each)) };
  const { plugins } = model.options;
  const known = { ...(plugins && namesKnownWith(plugins)), properties: undefined };
  try {
    const { scenario, warnings } = applyOverrides(model.scenario, overrides, known);
    return { scenario, warnings: warnings.map(asTyped) };
  } catch (error) {
    throw error instanceof InputError ? new InputError(asTyped(error.message)) : error;
  }
}

/** What a change has changed. Of all that another release brings, only the name is told. */
export function settingLines(before: Scenario, after: Scenario): string[] {
  const old = new Map(settingsOf({ ...before, release: after.release }).map(({ name, value }) => [name, value]));
  old.set('release', before.release);
  const changed = settingsOf(after).filter(({ name, value }) => value !== old.get(name));
  const lines = changed.map(({ name, value }) => `${name}: ${old.get(name) ?? DEFAULT} -> ${value}`);
  if (!isDeepStrictEqual(before.steps, after.steps)) lines.push("The scenario's steps have changed.");
  return lines.length > 0 ? lines : ['No option or quirk has another value now.'];
}
