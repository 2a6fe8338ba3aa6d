// Tells a violation that Nova has by itself from one that a test's own code or scenario is to blame for.

import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { compile } from '../cloud/compile.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { releaseOf } from '../nova/releases.ts';
import { Follower } from '../search/follow.ts';
import { play } from '../search/play.ts';
import type { Diagnosis, Trace } from '../trace/trace.ts';

type Cures = Diagnosis['cures'];

const PATCHED = new Map<string, unknown>(Object.entries(releaseOf('patched').quirks));

const isQuirk = ({ setting }: Cures[number]): boolean => QUIRK_ROWS.some(({ name }) => name === setting);

/** Fixes that the experiments saw to cure the run, with those that another run of it needed besides. */
function knownCure({ cures, jointCure = [], otherRaces = [] }: Diagnosis): Cures | undefined {
  const complete = [...cures.map((cure) => [cure]), jointCure].flatMap((together) => {
    const other = otherRaces.find(({ despite }) => despite[0] === together[0]?.setting);
    return together.length === 0 || other?.cure.length === 0 ? [] : [[...together, ...(other?.cure ?? [])]];
  });
  return complete.find((together) => together.every(isQuirk));
}

/** A violation can rest on several defects. */
function holdsWhenPatched({ scenario, choices, options }: Trace, property: string): boolean {
  const { kernel } = compile(
    { ...scenario, quirks: releaseOf('patched').quirks },
    { ...options, properties: [property] },
  );
  return play(kernel, new Follower(kernel, choices)).findings.length === 0;
}

/** One line that says so, and how to leave the bug out, if the trace's violation is one of Nova's defects. */
export function noteIfNovas(trace: Trace): string | undefined {
  const { scenario, diagnosis, plugins, violations } = trace;
  const property = violations[0]?.property ?? '';
  if (!PROPERTY_NAMES.includes(property)) return undefined;
  const cure = diagnosis && knownCure(diagnosis);
  const changesPlacement = plugins && [plugins.filters, plugins.weighers, plugins.hooks ?? []].flat().length > 0;
  if (!cure && (changesPlacement || !holdsWhenPatched(trace, property))) return undefined;
  const quirks = cure?.map(({ setting, value }) => `${setting}: ${typeof value === 'string' ? `'${value}'` : value}`);
  const ways = [
    // A scenario's own quirks override any release.
    ...(Object.entries(scenario.quirks).every(([name, value]) => PATCHED.get(name) === value) &&
    scenario.release !== 'patched'
      ? [`{ release: 'patched' }, which fixes all of Nova's known bugs`]
      : []),
    ...(quirks ? [`{ quirks: { ${quirks.join(', ')} } }`] : []),
  ];
  const how = ways.length > 0 ? `give the matcher ${ways.join(', or ')}` : `list it under the scenario's "expect"`;
  return `This bug is Nova's own: it breaks ${property} in ${scenario.release}. To leave it out, ${how}.`;
}
