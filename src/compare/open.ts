import { printable } from '../base/printable.ts';
import type { LoadedScenario, OpenOptions } from '../cloud/open.ts';
import { type OpenRequest, openTogether } from '../cloud/open-together.ts';
import { type Both, bySide, SIDES, type SideName } from './side.ts';

/** A scenario, and what is changed for this side alone. */
interface SideInput extends Pick<OpenOptions, 'plugins' | 'release' | 'quirks' | 'set'> {
  readonly source: OpenRequest['source'];
}

/** Makes errors and warnings name the side's own flag where that is the one to blame. */
function reworded(message: string, name: SideName, { release, quirks = [], set = [] }: SideInput): string {
  const flags = [
    ...(release === undefined ? [] : [`release ${release}`]),
    ...quirks.map((each) => `quirk ${each}`),
    ...set.map((each) => `set ${each}`),
  ];
  const isOwn = (line: string): boolean => flags.some((flag) => line.startsWith(printable(`--${flag}:`)));
  return message.replace(/^.*$/gm, (line) => (isOwn(line) ? `--${name}-${line.slice(2)}` : line));
}

function requestOf(name: SideName, side: SideInput, shared: OpenOptions): OpenRequest {
  const { source } = side;
  return {
    source,
    options: {
      ...shared,
      release: side.release ?? shared.release,
      plugins: [...(shared.plugins ?? []), ...(side.plugins ?? [])],
      quirks: [...(shared.quirks ?? []), ...(side.quirks ?? [])],
      set: [...(shared.set ?? []), ...(side.set ?? [])],
    },
    label: `${name} the change`,
    // An object has no file name that would tell the two apart.
    reword: (text) => reworded(typeof source === 'string' ? text : text.replace(/^scenario\b/gm, name), name, side),
  };
}

export function openSides(
  sides: Both<SideInput>,
  shared: OpenOptions,
): { loaded: Both<LoadedScenario>; warnings: string[] } {
  const opened = openTogether(SIDES.map((name) => requestOf(name, sides[name], shared)));
  const loaded = bySide((name) => opened[SIDES.indexOf(name)] as LoadedScenario);
  const warnings = SIDES.flatMap((name) => loaded[name].warnings.map((each) => reworded(each, name, sides[name])));
  return { loaded, warnings: [...new Set(warnings)] };
}
