import { randomInt } from 'node:crypto';
import { Argument, Command, InvalidArgumentError } from 'commander';
import { parseDurationMs } from '../../src/base/duration.ts';
import { wholeNumber } from '../../src/cli/flags.ts';
import { HOLDING_SUITES } from './holding.ts';
import { runSuite } from './search.ts';

const BATCH = { scenarios: 10, runsEach: 400 };

function durationMs(text: string): number {
  const milliseconds = parseDurationMs(text);
  if (!milliseconds) throw new InvalidArgumentError('It must be a duration with a unit, such as 30s or 10m.');
  return milliseconds;
}

function soak(timeMs: number, release: string | undefined, { seed: firstSeed }: { seed: number }): void {
  const suites = HOLDING_SUITES.filter(({ options }) => release === undefined || options.release === release);
  console.log(`Soaking ${suites.map(({ name }) => name).join(', ')} from seed ${firstSeed}.`);
  const deadline = performance.now() + timeMs;
  let scenarios = 0;
  let runs = 0;
  for (let seed = firstSeed; performance.now() < deadline && !process.exitCode; seed++) {
    for (const suite of suites) {
      const result = runSuite(suite, { seed, ...BATCH });
      scenarios += result.scenarios;
      runs += result.runs;
      if (result.failure === undefined) continue;
      console.log(`\n${suite.name} fails.\n${result.failure}`);
      console.log(`Again: npm run soak -- 1s ${suite.options.release} --seed ${seed}\n`);
      process.exitCode = 1;
    }
  }
  console.log(`${process.exitCode ? 'Failed after' : 'No violation in'} ${scenarios} scenarios and ${runs} runs.`);
}

new Command('npm run soak --')
  .description('Runs the suites that must hold, on fresh seeds.')
  .argument('[time]', 'how long, such as 10m (default: 1m)', durationMs)
  .addArgument(
    new Argument('[release]', 'only the suites of this release').choices([
      ...new Set(HOLDING_SUITES.flatMap(({ options }) => options.release ?? [])),
    ]),
  )
  .option('--seed <n>', 'the first seed', wholeNumber(0), randomInt(2 ** 30))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .action((timeMs = 60_000, release, flags) => soak(timeMs, release, flags))
  .parse();
