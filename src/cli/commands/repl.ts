import type { Command } from 'commander';
import { open } from '../../repl/open.ts';
import { Session } from '../../repl/session.ts';
import { runShell } from '../../repl/shell.ts';
import { type ScenarioFlags, withOverrideFlags } from '../flags.ts';
import { openOptions } from '../input.ts';
import { EXIT, type Finish, warn } from '../output.ts';

export function replCommand(program: Command, finish: Finish): void {
  const command = program.command('repl [scenario-or-trace]').description('explore interleavings by hand');
  withOverrideFlags(command).action(async (source: string | undefined, flags: ScenarioFlags) => {
    const { warnings, ...branch } = open(source, openOptions(flags));
    warn(warnings);
    if (await runShell(new Session(branch, openOptions(flags), warn))) finish(EXIT.noVerdict);
  });
}
