import { type Command, InvalidArgumentError } from 'commander';
import { simulateScenario } from '../../simulate/simulate.ts';
import { parseAxis } from '../../simulate/variants.ts';
import { repeatable, type ScenarioFlags, type SharingFlags, withScenarioFlags, withSharingFlags } from '../flags.ts';
import { openOptions } from '../input.ts';
import { type Finish, warn } from '../output.ts';
import { searchExitCode } from '../search-results.ts';
import {
  checkSimulationFiles,
  presentSimulation,
  type SimulationFiles,
  withSimulationFiles,
} from '../simulation-output.ts';
import { watched } from '../watch.ts';

interface Flags extends ScenarioFlags, SharingFlags, SimulationFiles {
  readonly vary?: readonly string[];
  readonly rate?: number;
  readonly crash?: readonly string[];
}

function rate(text: string): number {
  const perSecond = Number(text.replace(/\/s$/, ''));
  if (!(perSecond > 0 && perSecond < Infinity))
    throw new InvalidArgumentError('It must be a positive number, such as 5 or 0.2.');
  return perSecond;
}

export function simulateCommand(program: Command, finish: Finish): void {
  const command = program
    .command('simulate <scenario>')
    .description('make timed runs, and compare settings')
    .option(
      '--vary <name=a,b>',
      'compare values of a section.option, latency.X, quirks.X, release, rate, burst, parallelism or plugin, as in plugin=none,fix.ts (repeatable)',
      repeatable,
    )
    .option('--rate <n>', 'requests a second within a step (default: all at once)', rate)
    .option('--crash <host@time>', 'let a host die, such as h1@30s (repeatable)', repeatable);
  withScenarioFlags(withSimulationFiles(withSharingFlags(command))).action(async (path: string, flags: Flags) => {
    const { runs, seed, jobs, shard, crash: crashes } = flags;
    checkSimulationFiles(flags);
    const subject = { source: path, options: openOptions(flags) };
    const settings = {
      runs,
      seed,
      jobs,
      shard,
      crashes,
      rate: flags.rate,
      vary: flags.vary?.map(parseAxis),
      onWarnings: warn,
    };
    const report = await watched((watch) => simulateScenario(subject, { ...settings, ...watch }));
    presentSimulation(report, flags);
    finish(searchExitCode({ interrupted: report.interrupted }));
  });
}
