import type { Command } from 'commander';
import { checkOutput, holdsOutput, writeOutput } from '../../base/files.ts';
import { type CheckReport, checkModel } from '../../check/check.ts';
import { compile } from '../../cloud/compile.ts';
import { JUNIT, junitOfError, junitOfReport } from '../../report/junit.ts';
import {
  type NovaFlags,
  novaOption,
  repeatable,
  type ScenarioFlags,
  type SearchFlags,
  searchSettings,
  wholeNumber,
  withScenarioFlags,
  withSearchFlags,
} from '../flags.ts';
import { openInput } from '../input.ts';
import { type Finish, present, tell, warn } from '../output.ts';
import { checkExitCode, checkLines } from '../search-results.ts';
import { retiringOutputs } from '../stale-outputs.ts';
import { watched } from '../watch.ts';

interface Flags extends ScenarioFlags, SearchFlags, NovaFlags {
  readonly property?: readonly string[];
  readonly preemptions?: number;
  readonly out: string;
  readonly corpus?: string;
  readonly junit?: string;
}

const UNFINISHED = { name: 'no-verdict', message: 'the check did not finish' };

async function search(path: string, flags: Flags, onUnsaved: (error: Error) => void): Promise<CheckReport> {
  const startedAt = performance.now();
  const { nova, out, corpus, preemptions, property: properties } = flags;
  const loaded = openInput(path, flags);
  const settings = { ...searchSettings(flags), startedAt, out, corpus, preemptions, onUnsaved };
  if (nova !== undefined) {
    const { checkOnNova } = await import('../../on-nova/check.ts');
    return watched((watch) =>
      checkOnNova(loaded, { ...settings, ...watch, nova, properties, onUnpack: tell, onWarnings: warn }),
    );
  }
  const model = compile(loaded.scenario, { plugins: loaded.plugins, properties });
  return watched((watch) => checkModel(model, { ...settings, ...watch }));
}

/** Unlike a missing report, which a CI may pass over, this one fails. */
function markUnfinished(path: string): void {
  if (holdsOutput(path, JUNIT)) writeOutput(path, JUNIT, junitOfError('novarace', UNFINISHED));
}

export function checkCommand(program: Command, finish: Finish): void {
  const command = withSearchFlags(program.command('check <scenario>'))
    .description('search for violations, then shrink, explain and save each')
    .option('--property <name>', 'check only this property (repeatable)', repeatable)
    .option(
      '--preemptions <n>',
      'with --exhaustive, cover only the orders with at most this many preemptions',
      wholeNumber(0),
    )
    .option('--corpus <folder>', 'run the races saved here first, and save new ones')
    .option('--junit <file>', 'also write the result as JUnit XML')
    .addOption(novaOption().conflicts(['exhaustive', 'preemptions', 'memory', 'shard', 'release', 'quirk']))
    .option('--out <folder>', 'where to save traces', '.novarace');
  retiringOutputs(command, { junit: markUnfinished });
  withScenarioFlags(command).action(async (path: string, flags: Flags) => {
    const { junit } = flags;
    if (junit !== undefined) checkOutput(junit, JUNIT);
    const unsaved: Error[] = [];
    const report = await search(path, flags, (error) => unsaved.push(error)).catch((error: Error) => {
      if (junit !== undefined) writeOutput(junit, JUNIT, junitOfError(path, error));
      throw error;
    });
    present(report, flags.json, () => checkLines(report));
    if (junit !== undefined) writeOutput(junit, JUNIT, junitOfReport(report));
    if (unsaved[0]) throw unsaved[0];
    finish(checkExitCode(report));
  });
}
