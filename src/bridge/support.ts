// Which scenarios the bridge can run, and the model that stands for a given Nova.

import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { type LoadedScenario, namesKnownWith } from '../cloud/open.ts';
import { hasPlacement, type ReleaseName } from '../nova/releases.ts';
import { releaseNamed, versionOf } from '../nova/versions.ts';
import { ignoredIn } from '../scenario/ignored.ts';
import { applyOverrides } from '../scenario/overrides.ts';
import { joined } from '../scenario/remarks.ts';
import { isBoot, requestsOf, serverNames } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import type { Trace } from '../trace/trace.ts';
import { DEBIAN_RELEASES } from './debian.ts';

/** Nova is told a server's id, which there is none of until its boot has been answered. */
function earlyHints({ servers, steps }: Scenario): string[] {
  const known = new Set(servers.map(({ name }) => name));
  return steps.flatMap((phase) => {
    const boots = requestsOf(phase).filter(isBoot);
    const together = new Set(boots.flatMap(serverNames).filter((name) => !known.has(name)));
    for (const name of together) known.add(name);
    return boots.flatMap(({ boot, scheduler_hints: { same_host = [], different_host = [] } = {} }) =>
      [...same_host, ...different_host]
        .filter((name) => together.has(name))
        .map((name) => `the hint of ${boot} that names ${name}, which is booted at the same time`),
    );
  });
}

/** A trace names a handler as `compute:HOST/build(SERVER)`, and a second one of that name ends in `~2`. */
function ambiguousNames({ hosts, servers, steps }: Scenario): string[] {
  const hostNames = hosts.map(({ name }) => name);
  const boots = steps.flatMap(requestsOf).filter(isBoot);
  const names = [...hostNames, ...servers.map(({ name }) => name), ...boots.map(({ boot }) => boot)];
  return [
    ...hostNames.filter((name) => name.includes('/')).map((name) => `the host ${name}, whose name has a slash`),
    ...names.filter((name) => /~\d+$/.test(name)).map((name) => `${name}, whose name ends in a tilde and a number`),
  ];
}

/** Call this before Nova is started, which takes a while. */
export function requireSupported({
  scenario,
  plugins,
  trace,
}: Pick<LoadedScenario, 'scenario' | 'plugins'> & { readonly trace?: Trace }): void {
  const { filters, weighers, hooks = [] } = plugins.used;
  const classes = plugins.python?.description.classes.map(({ name }) => name) ?? [];
  const isScript = (name: string): boolean => !classes.includes(name);
  const refused = [
    ...filters.filter(isScript).map((name) => `the TypeScript filter ${name}`),
    ...weighers.filter(isScript).map((name) => `the TypeScript weigher ${name}`),
    ...hooks.map((name) => `the hook ${name}`),
    ...(trace?.options?.syncs ? ["a live cloud's syncs of its hosts"] : []),
    ...earlyHints(scenario),
    ...ambiguousNames(scenario),
  ];
  if (refused.length > 0) {
    throw new InputError(printable(`${scenario.name}: real Nova cannot run ${refused.join(', or ')}.`));
  }
}

/** A checkout without tags has no useful version, and is taken for the newest release that runs. */
export function releaseFor(version: string): ReleaseName {
  const named = releaseNamed(/^\d+\.\d+\.\d+/.exec(version)?.[0] ?? '');
  const runnable = DEBIAN_RELEASES.map(({ name }) => name);
  if (named === undefined || !hasPlacement(named)) return '2025.1';
  return runnable.find((name) => versionOf(name) === versionOf(named)) ?? named;
}

/** The scenario on the release of that Nova, with the quirks that the release has and no others. */
export function scenarioFor(
  version: string,
  { scenario, plugins }: Pick<LoadedScenario, 'scenario' | 'plugins'>,
): Scenario {
  return applyOverrides({ ...scenario, quirks: {} }, { release: releaseFor(version) }, namesKnownWith(plugins))
    .scenario;
}

/** Nova gets every extra spec and image property, but of an ignored option, filter or weigher only the name is known. */
export function withheldAssumptions(scenario: Scenario): string[] {
  const withheld = [...ignoredIn(scenario)].filter(({ path }) => path[0] === 'ignored');
  return joined(withheld).map(({ subject }) =>
    printable(`The ${subject} is not passed on to Nova, and is assumed to change nothing.`),
  );
}

/** What `scenarioFor` has dropped of the scenario. */
export function recastWarnings({ name, release, quirks }: Scenario, recast: Scenario): string[] {
  const isOther = release === 'patched' || versionOf(release) !== versionOf(recast.release);
  const dropped = [...(isOther ? [`release ${release}`] : []), ...Object.keys(quirks).map((quirk) => `quirk ${quirk}`)];
  if (dropped.length === 0) return [];
  return [
    `${name}: this Nova runs as the ${recast.release} that it is, whatever the scenario's ${dropped.join(' and ')}.`,
  ];
}
