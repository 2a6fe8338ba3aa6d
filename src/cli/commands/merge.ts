import type { Command } from 'commander';
import { mergeChecks, mergeOutcomes } from '../../cloud/merge.ts';
import { readShards } from '../../cloud/shard-files.ts';
import { type Finish, present } from '../output.ts';
import { checkExitCode, checkLines, outcomesLines } from '../search-results.ts';

export function mergeCommand(program: Command, finish: Finish): void {
  program
    .command('merge <reports...>')
    .description('join the --json reports of all the shards of one search')
    .option('--json', 'print the result as one JSON object')
    .action((paths: string[], { json }: { json?: boolean }) => {
      const files = readShards(paths);
      if (files[0]?.tag.command === 'outcomes') {
        const report = mergeOutcomes(files);
        present(report, json, () => outcomesLines(report));
      } else {
        const report = mergeChecks(files);
        present(report, json, () => checkLines(report));
        finish(checkExitCode(report));
      }
    });
}
