import type { Command } from 'commander';
import { InputError } from '../../base/errors.ts';
import { shardWarnings } from '../../check/ignored-in-shards.ts';
import { mergeChecks, mergeOutcomes } from '../../check/merge.ts';
import { readShards } from '../../parallel/shards.ts';
import { mergeSimulations } from '../../simulate/simulate.ts';
import { type Finish, present, warn } from '../output.ts';
import { checkExitCode, checkLines, outcomesLines, searchExitCode } from '../search-results.ts';
import { presentSimulation, type SimulationFiles, withSimulationFiles } from '../simulation-output.ts';

export function mergeCommand(program: Command, finish: Finish): void {
  withSimulationFiles(program.command('merge <reports...>'))
    .description('join the --json reports of all the shards of one search')
    .option('--json', 'print the result as one JSON object')
    .action((paths: string[], flags: SimulationFiles & { json?: boolean }) => {
      const { json, html, csv } = flags;
      const files = readShards(paths);
      const command = files[0]?.tag.command;
      if (command !== 'simulate' && (html ?? csv) !== undefined)
        throw new InputError('--html and --csv are for the shards of a simulation.');
      warn(shardWarnings(files));
      if (command === 'simulate') {
        presentSimulation(mergeSimulations(files), flags);
      } else if (command === 'outcomes') {
        const report = mergeOutcomes(files);
        present(report, json, () => outcomesLines(report));
        finish(searchExitCode(report));
      } else {
        const report = mergeChecks(files);
        present(report, json, () => checkLines(report));
        finish(checkExitCode(report));
      }
    });
}
