import { Command, CommanderError } from 'commander';
import { InputError } from '../base/errors.ts';
import { packageManifest } from '../base/package.ts';
import { printable } from '../base/printable.ts';
import { NovaError } from '../bridge/puppet.ts';
import { PluginError } from '../plugins/plugin.ts';
import { StepLimitError } from '../search/play.ts';
import { EXIT, type Finish } from './output.ts';

type AddCommand = (program: Command, finish: Finish) => void;

/** Loaded on demand, since all of them together would double the time to start. */
const COMMANDS = new Map<string, () => Promise<AddCommand>>([
  ['run', async () => (await import('./commands/run.ts')).runCommand],
  ['check', async () => (await import('./commands/check.ts')).checkCommand],
  ['compare', async () => (await import('./commands/compare.ts')).compareCommand],
  ['outcomes', async () => (await import('./commands/outcomes.ts')).outcomesCommand],
  ['replay', async () => (await import('./commands/replay.ts')).replayCommand],
  ['conform', async () => (await import('./commands/conform.ts')).conformCommand],
  ['view', async () => (await import('./commands/view.ts')).viewCommand],
  ['repl', async () => (await import('./commands/repl.ts')).replCommand],
  ['simulate', async () => (await import('./commands/simulate.ts')).simulateCommand],
  ['import', async () => (await import('./commands/import.ts')).importCommand],
  ['merge', async () => (await import('./commands/merge.ts')).mergeCommand],
  ['list', async () => (await import('./commands/list.ts')).listCommand],
  ['tour', async () => (await import('./commands/tour.ts')).tourCommand],
]);

function failureText(error: unknown): string {
  if (error instanceof PluginError || error instanceof NovaError) return error.message;
  if (error instanceof Error && error.name === 'AbortError') return 'The command was stopped, so it has no verdict.';
  return `novarace failed, which is a bug in it: ${(error as Error).stack ?? error}`;
}

function exitCodeFor(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.asExpected : EXIT.badInput;
  const isBadInput = error instanceof InputError || error instanceof StepLimitError;
  const text = isBadInput ? error.message : failureText(error);
  process.stderr.write(`${text.split('\n').map(printable).join('\n')}\n`);
  return isBadInput ? EXIT.badInput : EXIT.noVerdict;
}

/** Runs one command line and returns its exit code. */
export async function runProgram(args: readonly string[]): Promise<number> {
  const { version, description } = packageManifest();
  const program = new Command('novarace').description(description).version(version).exitOverride();
  program.configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) });
  let exitCode: number = EXIT.asExpected;
  const finish: Finish = (code) => {
    exitCode = code;
  };
  const named = COMMANDS.get(args[0] ?? '');
  for (const load of named ? [named] : COMMANDS.values()) (await load())(program, finish);
  try {
    await program.parseAsync(args, { from: 'user' });
    return exitCode;
  } catch (error) {
    return exitCodeFor(error);
  }
}
