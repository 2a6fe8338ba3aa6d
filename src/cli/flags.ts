import { type Command, InvalidArgumentError } from 'commander';
import { parseDurationMs } from '../scenario/duration.ts';

export interface ScenarioFlags {
  readonly release?: string;
  readonly quirk?: readonly string[];
  readonly set?: readonly string[];
  readonly plugin?: readonly string[];
  readonly ignoreExpect?: boolean;
  readonly json?: boolean;
}

export interface SearchFlags {
  readonly runs?: number;
  readonly time?: number;
  readonly seed?: number;
}

export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    const value = text.trim() === '' ? Number.NaN : Number(text);
    if (!Number.isSafeInteger(value) || value < least) {
      throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
    }
    return value;
  };
}

function duration(text: string): number {
  const milliseconds = parseDurationMs(text);
  if (!milliseconds) throw new InvalidArgumentError('It must be a duration with a unit, such as 500ms, 30s or 10m.');
  return milliseconds;
}

export function withScenarioFlags(command: Command): Command {
  return command
    .option('--release <name>', "use this release instead of the scenario's")
    .option('--quirk <name=value>', 'set a quirk (repeatable)', repeatable)
    .option(
      '--set <section.option=value>',
      'set a nova.conf option, a latency or a fault budget (repeatable)',
      repeatable,
    )
    .option('--plugin <file>', 'load your own filters, weighers or properties (repeatable)', repeatable)
    .option('--ignore-expect', "drop the scenario's list of known violations")
    .option('--json', 'print the result as one JSON object');
}

export function withSeed(command: Command): Command {
  return command.option('--seed <n>', 'the same seed gives the same result (default: 1)', wholeNumber(0));
}

export function withSearchFlags(command: Command): Command {
  return withSeed(command)
    .option('--runs <n>', "how many runs to make (default: by the scenario's size)", wholeNumber(1))
    .option('--time <duration>', 'stop after this long, such as 30s', duration);
}
