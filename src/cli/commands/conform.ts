import type { Command } from 'commander';
import { requireSupported } from '../../bridge/support.ts';
import { CONFORM_RUNS, conform } from '../../on-nova/conform.ts';
import { conformLines } from '../../on-nova/conform-text.ts';
import { withNova } from '../../on-nova/with-nova.ts';
import { novaOption, repeatable, type ScenarioFlags, wholeNumber, withPluginFlags, withSeed } from '../flags.ts';
import { openInput } from '../input.ts';
import { EXIT, type Finish, present, tell, warn } from '../output.ts';
import { watched } from '../watch.ts';

interface Flags extends ScenarioFlags {
  readonly nova: string;
  readonly runs?: number;
  readonly seed?: number;
  readonly out: string;
}

export function conformCommand(program: Command, finish: Finish): void {
  withPluginFlags(withSeed(program.command('conform <scenario>')))
    .description('check that the model and a real Nova can each do what the other does')
    .addOption(novaOption().makeOptionMandatory())
    .option('--runs <n>', `how many runs to make in each direction (default: ${CONFORM_RUNS})`, wholeNumber(1))
    .option('--set <section.option=value>', 'set a nova.conf option or a fault budget (repeatable)', repeatable)
    .option('--out <folder>', 'where to save the runs that disagree', '.novarace')
    .option('--json', 'print the result as one JSON object')
    .action(async (path: string, flags: Flags) => {
      const loaded = openInput(path, flags);
      requireSupported(loaded);
      const isEmpty = loaded.scenario.steps.length === 0;
      if (isEmpty) warn([`${path} has no step, so there is nothing to compare and no verdict.`]);
      const onUnsaved = ({ message }: Error): void => warn([message]);
      const report = await watched((watch) =>
        withNova(flags.nova, { signal: watch.signal, onProgress: tell }, (nova) =>
          conform(nova, loaded, { ...flags, ...watch, onUnsaved, onWarnings: warn }),
        ),
      );
      present(report, flags.json, () => conformLines(report));
      if (report.disagreements.length > 0) finish(EXIT.violation);
      else finish(isEmpty || report.interrupted || report.undecided > 0 ? EXIT.noVerdict : EXIT.asExpected);
    });
}
