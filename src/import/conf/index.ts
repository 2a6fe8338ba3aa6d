import { namesKnownWith } from '../../cloud/open.ts';
import { isIn, type ReleaseName, releaseOf } from '../../nova/releases.ts';
import type { LoadOptions } from '../../scenario/load.ts';
import type { Scenario } from '../../scenario/types.ts';
import type { HostConf, Setup } from '../setup.ts';
import { configOf, isAlias } from './config.ts';
import { aliasesOf, cpuSetsOf } from './hardware.ts';
import { type ConfFile, hostConfOf } from './host-file.ts';
import { ignoredOptions } from './ignored.ts';
import { type Finding, namingMistakes, refusalsOf, repetitions } from './mistakes.ts';
import { at, parseConf } from './parse.ts';
import { loadOwn, type OwnCode, ownOptions } from './plugins.ts';
import { asItsServiceReads, isControlOption, only } from './scope.ts';
import { type Dialect, readOptions } from './values.ts';

export { hostOfFile } from './scope.ts';
export type { ConfFile, OwnCode };

export interface Conf extends Pick<Setup, 'cpuSets' | 'aliases' | 'ofHosts'> {
  readonly config: Scenario['config'];
  /** The options of the plugins that were given, and the names that those add. */
  readonly plugin_config: Scenario['plugin_config'];
  readonly known: LoadOptions;
  /** By the names for a scenario's `ignored`: where each was set, and its line among the warnings. */
  readonly ignored: ReadonlyMap<string, { readonly place: string; readonly warning: string }>;
  readonly warnings: string[];
}

const SHOWN_FINDINGS = 100;

const lineOf = ([place, cause]: Finding): string => `${at(place)}: ${cause}`;

function warningsOf(findings: readonly Finding[], path: string): string[] {
  const own = findings.filter(([place]) => place.path === path).sort(([one], [other]) => one.line - other.line);
  const lines = [...new Set(own.map(lineOf))];
  const hidden = lines.length - SHOWN_FINDINGS;
  return [
    ...lines.slice(0, SHOWN_FINDINGS),
    ...(hidden > 0 ? [`${path}: ${hidden} more warnings are not shown.`] : []),
  ];
}

/** The modelled options of nova.conf files, applied in order. Nothing of any other option is in the result. */
export function readConf(
  files: readonly ConfFile[],
  { release, ...code }: OwnCode & { readonly release: ReleaseName },
): Conf {
  const { has, defaults } = releaseOf(release);
  const dialect: Dialect = { defaults, readsOldName: ({ oldUntil }) => isIn(release, { until: oldUntil?.version }) };
  const findings: Finding[] = [];
  const whole = files.map((file) => ({ file, parsed: parseConf(file) }));
  const read = whole.map(({ file, parsed }) => ({
    file,
    parsed: asItsServiceReads(file.path, parsed, has.initialRatios, findings),
  }));
  for (const { parsed } of read)
    for (const finding of [...refusalsOf(parsed), ...namingMistakes(parsed, dialect)]) findings.push(finding);

  // What a controller's own file says of scheduling holds for the whole cloud.
  const ofMachines = read.filter(({ file }) => file.machine);
  const ofControllers = ofMachines.filter(({ file }) => file.machine?.isController || file.machine?.host === undefined);
  const commonFiles = [
    ...read.flatMap(({ file, parsed }) => (file.machine ? [] : parsed)),
    ...ofControllers.map(({ parsed }) => only(parsed, ({ section, key }) => isControlOption({ section, name: key }))),
  ];
  const options = readOptions(commonFiles, dialect);
  for (const finding of options.flatMap(repetitions)) findings.push(finding);
  const assignments = commonFiles.flatMap((file) => file.assignments);
  const plugins = loadOwn(code, options, assignments);
  const known = namesKnownWith(plugins);
  const config = configOf(options, release, findings, known);
  const cpuSets = cpuSetsOf(options, release, findings);
  const aliases = options.filter(isAlias).flatMap((set) => aliasesOf(set, []));

  const ofHosts = new Map<string, HostConf>();
  for (const each of ofMachines) {
    const { file, parsed } = each;
    const own = ofControllers.includes(each)
      ? only(parsed, ({ section, key }) => !isControlOption({ section, name: key }))
      : parsed;
    const conf = hostConfOf(file, own, { release, dialect, files: commonFiles, options }, findings);
    if (file.machine?.host === undefined) continue;
    const earlier = ofHosts.get(file.machine.host);
    const sets = conf.cpuSets === undefined ? earlier?.cpuSets : conf.cpuSets;
    ofHosts.set(file.machine.host, { options: { ...earlier?.options, ...conf.options }, cpuSets: sets });
    findings.push(...ignoredOptions([own], dialect));
  }
  findings.push(...ignoredOptions(commonFiles, dialect));
  const own = ownOptions(plugins, options, assignments, findings);
  const ignored = new Map<string, { place: string; warning: string }>();
  for (const finding of own.findings) {
    if (finding[2] !== undefined) ignored.set(finding[2], { place: at(finding[0]), warning: lineOf(finding) });
  }
  const paths = new Set(files.map(({ path }) => path));
  const warnings = [
    ...[...paths].flatMap((path) => warningsOf(own.findings, path)),
    ...whole.flatMap(({ file, parsed }) =>
      parsed.assignments.length > 0 ? [] : `${file.path}: the file sets no options at all.`,
    ),
  ];
  const plugin_config = Object.keys(own.config).length > 0 ? own.config : undefined;
  return { config, plugin_config, known, cpuSets, aliases, ofHosts, ignored, warnings };
}
