import type { Command } from 'commander';
import { wrapped } from '../../base/layout.ts';
import { requireSupported } from '../../bridge/support.ts';
import { modelForTrace, type ReplayReport, replayOnModel } from '../../check/replay.ts';
import { openTrace } from '../../cloud/open.ts';
import { courseLines, replayOnNova } from '../../on-nova/replay.ts';
import { outcomeLines } from '../../report/outcome-text.ts';
import { statusText } from '../../report/replay-status.ts';
import type { Scenario } from '../../scenario/types.ts';
import { type NovaFlags, novaOption, type ScenarioFlags, withScenarioFlags } from '../flags.ts';
import { openOptions } from '../input.ts';
import { onNova } from '../nova.ts';
import { EXIT, exitCodeOf, type Finish, present, violationLines, warn } from '../output.ts';

function differenceLines({ first_difference: difference }: ReplayReport): string[] {
  if (!difference) return [];
  return [
    `Step ${difference.step} is the first that differs.`,
    `  recorded: ${difference.recorded}`,
    `  now:      ${difference.now}`,
  ];
}

function replayLines(report: ReplayReport, scenario: Scenario): string[] {
  const { explanation, violations } = report;
  return [
    ...(explanation === null ? [] : [explanation, '']),
    ...violationLines(violations.slice(explanation === null ? 0 : 1), scenario).map((line) => `Also: ${line}`),
    ...(report.nova ? courseLines(report, scenario) : differenceLines(report)),
    ...(report.assumptions.length > 0 ? wrapped(report.assumptions.join(' ')) : []),
    ...outcomeLines('Outcome', report.outcome),
    statusText(report),
  ];
}

export function replayCommand(program: Command, finish: Finish): void {
  const command = program
    .command('replay <trace>')
    .description('follow a saved trace, and say whether its violation is still there');
  withScenarioFlags(command.addOption(novaOption().conflicts(['release', 'quirk']))).action(
    async (path: string, flags: ScenarioFlags & NovaFlags) => {
      const { trace, warnings, scenario, plugins } = openTrace(path, openOptions(flags));
      warn(warnings);
      if (flags.nova !== undefined) requireSupported({ scenario, plugins, trace });
      const report =
        flags.nova === undefined
          ? replayOnModel(modelForTrace({ scenario, plugins }, trace), trace)
          : await onNova(flags.nova, (nova) => replayOnNova(nova, { scenario, plugins, trace }));
      present(report, flags.json, () => replayLines(report, scenario));
      const recurring = report.violations.filter(({ property }) =>
        trace.violations.some((old) => old.property === property),
      );
      finish(report.status === 'diverged' ? EXIT.noVerdict : exitCodeOf(recurring, scenario));
    },
  );
}
