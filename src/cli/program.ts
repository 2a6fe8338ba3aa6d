import { createRequire } from 'node:module';
import { Command, CommanderError } from 'commander';
import { PluginError } from '../plugins/plugin.ts';
import { InputError } from '../scenario/errors.ts';
import { printable } from '../scenario/printable.ts';
import { StepLimitError } from '../search/play.ts';
import { checkCommand } from './commands/check.ts';
import { importCommand } from './commands/import.ts';
import { listCommand } from './commands/list.ts';
import { mergeCommand } from './commands/merge.ts';
import { outcomesCommand } from './commands/outcomes.ts';
import { replCommand } from './commands/repl.ts';
import { replayCommand } from './commands/replay.ts';
import { runCommand } from './commands/run.ts';
import { simulateCommand } from './commands/simulate.ts';
import { tourCommand } from './commands/tour.ts';
import { viewCommand } from './commands/view.ts';
import { EXIT, type Finish } from './output.ts';

const COMMANDS = [
  runCommand,
  checkCommand,
  outcomesCommand,
  replayCommand,
  viewCommand,
  replCommand,
  simulateCommand,
  importCommand,
  mergeCommand,
  listCommand,
  tourCommand,
];

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.asExpected : EXIT.badInput;
  const isBadInput = error instanceof InputError || error instanceof StepLimitError;
  const text =
    isBadInput || error instanceof PluginError
      ? error.message
      : `novarace failed, which is a bug in it: ${(error as Error).stack ?? error}`;
  process.stderr.write(`${text.split('\n').map(printable).join('\n')}\n`);
  return isBadInput ? EXIT.badInput : EXIT.noVerdict;
}

/** Runs one command line and returns its exit code. */
export async function runProgram(args: readonly string[]): Promise<number> {
  const { version, description } = createRequire(import.meta.url)('novarace/package.json');
  const program = new Command('novarace').description(description).version(version).exitOverride();
  program.configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  let exitCode: number = EXIT.asExpected;
  const finish: Finish = (code) => {
    exitCode = code;
  };
  for (const addCommand of COMMANDS) addCommand(program, finish);
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    return exitCodeFor(error);
  }
}
