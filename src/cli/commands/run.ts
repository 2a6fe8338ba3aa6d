import type { Command } from 'commander';
import { compile } from '../../cloud/model.ts';
import { type RunSettings, runModel } from '../../cloud/run.ts';
import { outcomeTables } from '../../report/outcome.ts';
import { counted } from '../../report/words.ts';
import { type ScenarioFlags, withScenarioFlags, withSeed } from '../flags.ts';
import { openScenario } from '../input.ts';
import { exitCodeOf, type Finish, present, violationLines } from '../output.ts';

export function runCommand(program: Command, finish: Finish): void {
  const command = program.command('run <scenario>').description('make one run under injected latency');
  withScenarioFlags(withSeed(command).option('--trace <file>', 'save the run as a trace')).action(
    (path: string, flags: ScenarioFlags & RunSettings) => {
      const scenario = openScenario(path, flags);
      const report = runModel(compile(scenario, { stepping: 'direct' }), flags);
      present(report, flags.json, () => [
        ...outcomeTables(report.outcome),
        '',
        ...violationLines(report.violations, scenario),
        `${counted(report.steps, 'step')} with seed ${report.seed}${report.violations.length > 0 ? '' : ', no violation'}.`,
      ]);
      finish(exitCodeOf(report.violations, scenario));
    },
  );
}
