import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDurationMs } from '../base/duration.ts';
import type { SearchSettings } from '../check/sample.ts';
import { MOST_JOBS, type Shard } from '../parallel/threads.ts';
import { STRATEGIES, type StrategyName } from '../search/portfolio.ts';
import { warn } from './output.ts';

export interface ScenarioFlags {
  readonly release?: string;
  readonly quirk?: readonly string[];
  readonly set?: readonly string[];
  readonly plugin?: readonly string[];
  readonly python?: string;
  readonly ignoreExpect?: boolean;
  readonly json?: boolean;
}

export interface NovaFlags {
  readonly nova?: string;
}

export interface SharingFlags {
  readonly runs?: number;
  readonly seed?: number;
  readonly jobs?: number;
  readonly shard?: Shard;
}

export interface SearchFlags extends SharingFlags {
  readonly time?: number;
  readonly strategy?: StrategyName;
  readonly exhaustive?: boolean;
  readonly memory?: number;
}

export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (!Number.isSafeInteger(value) || value < least || value > most) {
      throw new InvalidArgumentError(
        `It must be a whole number, ${most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `from ${least} to ${most}`}.`,
      );
    }
    return value;
  };
}

export function duration(text: string): number {
  const milliseconds = parseDurationMs(text);
  if (!milliseconds) throw new InvalidArgumentError('It must be a duration with a unit, such as 500ms, 30s or 10m.');
  return milliseconds;
}

export function withPluginFlags(command: Command): Command {
  return command
    .option('--plugin <file>', 'load your own filters, weighers or properties (repeatable)', repeatable)
    .option(
      '--python <nova>',
      'run Python plugins, and import dotted classes, with this release of Nova or this Python',
    );
}

export function withOverrideFlags(command: Command): Command {
  return withPluginFlags(command)
    .option('--release <name>', "use this release instead of the scenario's")
    .option('--quirk <name=value>', 'set a quirk (repeatable)', repeatable)
    .option(
      '--set <section.option=value>',
      'set a nova.conf option, a latency or a fault budget (repeatable)',
      repeatable,
    )
    .option('--ignore-expect', "drop the scenario's list of known violations");
}

export function withScenarioFlags(command: Command): Command {
  return withOverrideFlags(command).option('--json', 'print the result as one JSON object');
}

export function novaOption(): Option {
  return new Option('--nova <nova>', 'use real Nova: victoria, zed, 2025.1, or the path of a Python that has Nova');
}

export function withSeed(command: Command): Command {
  return command.option('--seed <n>', 'the same seed gives the same result (default: 1)', wholeNumber(0));
}

function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index < 1 || index > count) throw new InvalidArgumentError('It must be I/N, with I from 1 to N, such as 2/8.');
  return { index, count };
}

export function withRunFlags(command: Command): Command {
  return withSeed(command)
    .option('--runs <n>', "how many runs to make, over all shards (default: by the scenario's size)", wholeNumber(1))
    .option('--jobs <n>', 'how many threads to use (default: 1)', wholeNumber(1, MOST_JOBS));
}

export function withSharingFlags(command: Command): Command {
  return withRunFlags(command).option('--shard <i/n>', 'make only this part of the search, for "merge" to join', shard);
}

export function withSearchFlags(command: Command, withRuns = withSharingFlags): Command {
  return withRuns(command)
    .option('--time <duration>', 'stop after this long, such as 30s', duration)
    .addOption(
      new Option('--strategy <name>', 'how to order the steps (default: portfolio)').choices(Object.keys(STRATEGIES)),
    )
    .option('--exhaustive', 'cover every interleaving instead of sampling')
    .option('--memory <megabytes>', 'stop an exhaustive search at this size (default: up to 4096)', wholeNumber(1));
}

export function searchSettings({
  runs,
  seed,
  jobs,
  shard,
  time,
  strategy,
  exhaustive,
  memory,
}: SearchFlags): SearchSettings {
  const unused = Object.entries(exhaustive ? { runs, strategy } : { memory }).filter(
    ([, value]) => value !== undefined,
  );
  warn(unused.map(([flag]) => `--${flag} has no effect ${exhaustive ? 'with' : 'without'} --exhaustive.`));
  return { runs, seed, jobs, shard, strategy, exhaustive, timeMs: time, memoryMb: memory };
}
