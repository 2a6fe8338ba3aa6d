import type { Command } from 'commander';
import { discardOutput } from '../../base/files.ts';
import { counted } from '../../base/words.ts';
import { requireSupported } from '../../bridge/support.ts';
import { type RunSettings, runScenario } from '../../check/run.ts';
import { runOnNova } from '../../on-nova/run.ts';
import { outcomeTables } from '../../report/outcome-text.ts';
import { TRACE } from '../../trace/file.ts';
import { type NovaFlags, novaOption, type ScenarioFlags, withScenarioFlags, withSeed } from '../flags.ts';
import { openInput } from '../input.ts';
import { onNova } from '../nova.ts';
import { exitCodeOf, type Finish, present, violationLines, warn } from '../output.ts';
import { retiringOutputs } from '../stale-outputs.ts';

export function runCommand(program: Command, finish: Finish): void {
  const command = program
    .command('run <scenario>')
    .description('make one run under injected latency')
    .option('--live', 'run started actors on real timers, with the latencies scaled down')
    .addOption(novaOption().conflicts(['release', 'quirk', 'live', 'trace']));
  retiringOutputs(command, { trace: (path, inputs) => discardOutput(path, TRACE, inputs) });
  withScenarioFlags(withSeed(command).option('--trace <file>', 'save the run as a trace')).action(
    async (path: string, flags: ScenarioFlags & RunSettings & NovaFlags) => {
      const loaded = openInput(path, flags);
      const { scenario } = loaded;
      if (flags.nova !== undefined) requireSupported(loaded);
      const report =
        flags.nova === undefined
          ? await runScenario(loaded, flags)
          : await onNova(flags.nova, (nova) => runOnNova(nova, loaded, flags.seed, warn));
      const where = report.nova ? ` on Nova ${report.nova}` : '';
      present(report, flags.json, () => [
        ...outcomeTables(report.outcome),
        '',
        ...violationLines(report.violations, scenario),
        `${counted(report.steps, 'step')}${where} with seed ${report.seed}${report.violations.length > 0 ? '' : ', no violation'}.`,
      ]);
      finish(exitCodeOf(report.violations, scenario));
    },
  );
}
