import type { Command } from 'commander';
import { compile } from '../../cloud/model.ts';
import { type OutcomesReport, outcomesOfModel } from '../../cloud/outcomes.ts';
import { outcomeLine } from '../../report/outcome.ts';
import { counted } from '../../report/words.ts';
import { type ScenarioFlags, type SearchFlags, withScenarioFlags, withSearchFlags } from '../flags.ts';
import { openSubject } from '../input.ts';
import { present } from '../output.ts';

const MOST_LISTED = 60;

function outcomesLines({ outcomes, runs, unlisted_runs }: OutcomesReport): string[] {
  const more = outcomes.length - MOST_LISTED;
  return [
    ...outcomes
      .slice(0, MOST_LISTED)
      .map(({ outcome, count }) => `${String(count).padStart(7)}  ${outcomeLine(outcome)}`),
    ...(more > 0 ? [`... and ${more} more; --json has them all`] : []),
    ...(unlisted_runs > 0 ? [`The list is full: ${counted(unlisted_runs, 'run')} ended in yet other ways.`] : []),
    `${counted(outcomes.length, 'outcome')} in ${counted(runs, 'run')}. Others may exist, and the counts are not production rates.`,
  ];
}

export function outcomesCommand(program: Command): void {
  const command = program
    .command('outcomes <scenario>')
    .description('list the distinct ways in which a scenario can end');
  withScenarioFlags(withSearchFlags(command)).action(async (path: string, flags: ScenarioFlags & SearchFlags) => {
    const { scenario, plugins } = openSubject(path, flags);
    const model = compile(scenario, { plugins, properties: [] });
    const report = await outcomesOfModel(model, { ...flags, timeMs: flags.time });
    present(report, flags.json, () => outcomesLines(report));
  });
}
