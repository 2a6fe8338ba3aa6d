import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { borrowedFlowNotice } from '../nova/assumptions.ts';
import { releaseOf } from '../nova/releases.ts';
import { canonicalScenario, type Loaded, type LoadOptions } from './canonical.ts';
import { sectionNamed } from './config.ts';
import { ignoredWithout } from './ignored-config.ts';
import { withBurst, withParallelism } from './step-keys.ts';
import type { Scenario } from './types.ts';
import { warningsOf } from './warnings.ts';

export interface Overrides {
  readonly release?: string;
  /** Each is `name=value`. */
  readonly quirks?: readonly string[];
  /** Each is `section.option=value`, where `latency` and `faults` count as sections. */
  readonly set?: readonly string[];
  readonly ignoreExpect?: boolean;
}

function splitAssignment(flag: string, assignment: string, form: string): [string, string] {
  const equals = assignment.indexOf('=');
  if (equals < 1) throw new InputError(printable(`${flag} ${assignment}: expected ${form}.`));
  return [assignment.slice(0, equals).trim(), assignment.slice(equals + 1).trim()];
}

const STEP_KEYS = new Map([
  ['burst', { replace: withBurst, wanted: 'a burst of two or more' }],
  ['parallelism', { replace: withParallelism, wanted: 'a parallelism. Write one beside a burst, parallel or drain' }],
]);

function withOption(scenario: Scenario, key: string, value: string): object {
  const ofSteps = STEP_KEYS.get(key);
  if (ofSteps) {
    const steps = ofSteps.replace(scenario.steps, value);
    if (!steps)
      throw new InputError(printable(`--set ${key}=${value}: no step of the scenario has ${ofSteps.wanted}.`));
    return { steps };
  }
  if (key === 'scheduler_cache') return { [key]: value };
  const dot = key.indexOf('.');
  const written = dot < 0 ? 'DEFAULT' : key.slice(0, dot);
  const change = { [key.slice(dot + 1)]: value };
  if (written === 'latency' || written === 'faults') return { [written]: { ...scenario[written], ...change } };
  const section = sectionNamed(written);
  return {
    ignored: ignoredWithout(scenario.ignored ?? [], `${section ?? written}.${key.slice(dot + 1)}`),
    config: { ...scenario.config, [section ?? written]: { ...(section && scenario.config[section]), ...change } },
  };
}

const causesOf = (scenario: Scenario): string[] => warningsOf(scenario).map(([, cause]) => printable(cause));

/** The warnings of a scenario as it was read, without those that the overrides have made untrue. */
export function standingWarnings(read: Loaded, changed: Scenario, { release }: Overrides): string[] {
  const standing = new Set(causesOf(changed));
  const stale = causesOf(read.scenario).filter((cause) => !standing.has(cause));
  const notice = borrowedFlowNotice(read.scenario.release);
  if (release !== undefined && notice !== undefined) stale.push(notice);
  return read.warnings.filter((warning) => !stale.some((cause) => warning.endsWith(cause)));
}

/** Applies command-line flags in order. Each is validated like a file's own line, so errors name their flag. */
export function applyOverrides(original: Scenario, overrides: Overrides, options: LoadOptions = {}): Loaded {
  let scenario = overrides.ignoreExpect ? { ...original, expect: [] } : original;
  let warnings: string[] = [];
  const apply = (flag: string, change: object): void => {
    const origin = { locate: () => flag, changesRelease: 'release' in change };
    const loaded = canonicalScenario({ ...scenario, ...change }, origin, options);
    // What held before this flag was warned of then.
    const told = new Set(causesOf(scenario).map((cause) => `${printable(flag)}: ${cause}`));
    if (warnings.length > 0) warnings = standingWarnings({ scenario, warnings }, loaded.scenario, {});
    scenario = loaded.scenario;
    for (const warning of loaded.warnings) if (!told.has(warning)) warnings.push(warning);
  };
  if (overrides.release !== undefined) apply(`--release ${overrides.release}`, { release: overrides.release });
  for (const assignment of overrides.quirks ?? []) {
    const [quirk, value] = splitAssignment('--quirk', assignment, 'name=value');
    apply(`--quirk ${assignment}`, { quirks: { ...scenario.quirks, [quirk]: value } });
  }
  for (const assignment of overrides.set ?? []) {
    const [key, value] = splitAssignment('--set', assignment, 'section.option=value');
    apply(`--set ${assignment}`, withOption(scenario, key, value));
  }
  const setByFlag = (overrides.quirks ?? []).map((assignment) => assignment.split('=')[0]?.trim());
  const ofRelease = new Map(Object.entries(releaseOf(scenario.release).quirks));
  for (const [quirk, value] of overrides.release === undefined ? [] : Object.entries(original.quirks)) {
    if (ofRelease.get(quirk) === value || setByFlag.includes(quirk)) continue;
    warnings.push(
      printable(`--release ${overrides.release}: the scenario's own ${quirk}: ${value} still overrides the release.`),
    );
  }
  return { scenario, warnings };
}
