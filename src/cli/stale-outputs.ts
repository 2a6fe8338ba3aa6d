import { parseArgs } from 'node:util';
import type { Command } from 'commander';

/** Gets rid of what an earlier run wrote at this path. `inputs` are the command's other arguments. */
type Retire = (path: string, inputs: readonly string[]) => void;

/**
 * Retires a command's old output files before it starts, so that none stands for a run that fails or is killed.
 * A mistake in the flags is such a failure, and ends commander's parsing, so the paths are read here.
 */
export function retiringOutputs(command: Command, byFlag: Readonly<Record<string, Retire>>): Command {
  const retire = (): void => {
    const options = Object.fromEntries(Object.keys(byFlag).map((flag) => [flag, { type: 'string' as const }]));
    const { values, positionals } = parseArgs({ args: command.parent?.args, options, strict: false });
    for (const [flag, retireAt] of Object.entries(byFlag)) {
      const path = values[flag];
      if (typeof path === 'string') retireAt(path, positionals);
    }
  };
  return command.hook('preAction', retire).exitOverride((error) => {
    if (error.exitCode !== 0) retire();
    throw error;
  });
}
