import type { Command } from 'commander';
import { outcomesOfModel } from '../../check/outcomes.ts';
import { compile } from '../../cloud/compile.ts';
import { type ScenarioFlags, type SearchFlags, searchSettings, withScenarioFlags, withSearchFlags } from '../flags.ts';
import { openInput } from '../input.ts';
import { EXIT, type Finish, present } from '../output.ts';
import { outcomesLines, searchExitCode } from '../search-results.ts';
import { watched } from '../watch.ts';

export function outcomesCommand(program: Command, finish: Finish): void {
  const command = program
    .command('outcomes <scenario>')
    .description('list the distinct ways in which a scenario can end');
  withScenarioFlags(withSearchFlags(command)).action(async (path: string, flags: ScenarioFlags & SearchFlags) => {
    const startedAt = performance.now();
    const { scenario, plugins } = openInput(path, flags);
    const model = compile(scenario, { plugins, properties: [] });
    const report = await watched((watch) => outcomesOfModel(model, { ...searchSettings(flags), ...watch, startedAt }));
    present(report, flags.json, () => outcomesLines(report));
    finish(report.runs === 0 && !report.shard ? EXIT.noVerdict : searchExitCode(report));
  });
}
