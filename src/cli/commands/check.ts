import type { Command } from 'commander';
import { type CheckReport, checkModel } from '../../cloud/check.ts';
import { compile } from '../../cloud/model.ts';
import { junitOfError, junitOfReport, refuseToOverwriteWithJunit } from '../../report/junit.ts';
import { counted } from '../../report/words.ts';
import { writeFileAtomically } from '../../scenario/files.ts';
import { repeatable, type ScenarioFlags, type SearchFlags, withScenarioFlags, withSearchFlags } from '../flags.ts';
import { openSubject } from '../input.ts';
import { EXIT, type Finish, present } from '../output.ts';

interface Flags extends ScenarioFlags, SearchFlags {
  readonly property?: readonly string[];
  readonly out: string;
  readonly corpus?: string;
  readonly junit?: string;
}

function checkLines(report: CheckReport): string[] {
  const { violations, missing, reached } = report;
  const found = violations.map(
    ({ property, expected, runs_to_find }) =>
      `${property} (${expected ? 'expected' : 'not expected'}, run ${runs_to_find})`,
  );
  return [
    ...violations.flatMap(({ explanation }) => [explanation, '']),
    found.length > 0
      ? `Violated: ${found.join(', ')}.`
      : 'No violation found. The search is a sample, so this is no proof.',
    ...report.corpus.map(({ trace, status }) => `Saved race ${trace}: ${status}.`),
    ...missing.map((property) => `Expected a violation of ${property}, but found none.`),
    `Covered ${counted(report.runs, 'run')} with seed ${report.seed} in ${report.seconds.toFixed(1)} s: about ` +
      `${counted(report.states, 'state')}, ${counted(report.distinct_outcomes, 'outcome')}, ` +
      `${counted(reached.conflicts, 'claim conflict')}, ${counted(reached.reschedules, 'reschedule')}.`,
  ];
}

async function search(path: string, flags: Flags, onUnsaved: (error: Error) => void): Promise<CheckReport> {
  const { scenario, plugins } = openSubject(path, flags);
  const model = compile(scenario, { plugins, properties: flags.property });
  return checkModel(model, { ...flags, timeMs: flags.time, onUnsaved });
}

export function checkCommand(program: Command, finish: Finish): void {
  const command = withSearchFlags(program.command('check <scenario>'))
    .description('search for violations, then shrink, explain and save each')
    .option('--property <name>', 'check only this property (repeatable)', repeatable)
    .option('--corpus <folder>', 'run the races saved here first, and save new ones')
    .option('--junit <file>', 'also write the result as JUnit XML')
    .option('--out <folder>', 'where to save traces', '.novarace');
  withScenarioFlags(command).action(async (path: string, flags: Flags) => {
    const { junit } = flags;
    if (junit !== undefined) refuseToOverwriteWithJunit(junit);
    const unsaved: Error[] = [];
    const report = await search(path, flags, (error) => unsaved.push(error)).catch((error: Error) => {
      // Also for bad input, or an earlier passing report would stand for this check.
      if (junit !== undefined) writeFileAtomically(junit, junitOfError(path, error));
      throw error;
    });
    present(report, flags.json, () => checkLines(report));
    if (junit !== undefined) writeFileAtomically(junit, junitOfReport(report));
    if (unsaved[0]) throw unsaved[0];
    const isAsExpected = report.missing.length === 0 && report.violations.every(({ expected }) => expected);
    finish(isAsExpected ? EXIT.asExpected : EXIT.violation);
  });
}
