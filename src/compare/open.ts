import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { type LoadedScenario, type OpenOptions, openScenario } from '../cloud/open.ts';
import { type Both, bySide, type SideName } from './side.ts';

/** A scenario, and what is changed for this side alone. */
export interface SideInput extends Pick<OpenOptions, 'plugins' | 'release' | 'quirks' | 'set'> {
  readonly source: Parameters<typeof openScenario>[0];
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

function openSide(name: SideName, side: SideInput, shared: OpenOptions): LoadedScenario {
  try {
    const loaded = openScenario(side.source, {
      ...shared,
      release: side.release ?? shared.release,
      plugins: [...(shared.plugins ?? []), ...(side.plugins ?? [])],
      quirks: [...(shared.quirks ?? []), ...(side.quirks ?? [])],
      set: [...(shared.set ?? []), ...(side.set ?? [])],
    });
    return { ...loaded, warnings: loaded.warnings.map((warning) => reworded(warning, name, side)) };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const message = reworded(error.message, name, side);
    // An object has no file name that would tell the two apart.
    throw new InputError(typeof side.source === 'string' ? message : message.replace(/^scenario\b/gm, name));
  }
}

export function openSides(
  sides: Both<SideInput>,
  shared: OpenOptions,
): { loaded: Both<LoadedScenario>; warnings: string[] } {
  const loaded = bySide((name) => openSide(name, sides[name], shared));
  return { loaded, warnings: [...new Set([...loaded.before.warnings, ...loaded.after.warnings])] };
}
