import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { parseDurationMs } from '../../src/base/duration.ts';
import { releaseNamed, unknownRelease } from '../../src/nova/versions.ts';
import { HOLDING_SUITES, suitesOf } from './holding.ts';
import { runSuite } from './search.ts';

const BATCH = { scenarios: 10, runsEach: 400 };

function durationMs(text: string): number {
  const milliseconds = parseDurationMs(text);
  if (!milliseconds) throw new InvalidArgumentError('It must be a duration with a unit, such as 30s or 10m.');
  return milliseconds;
}

function seedOf(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('It must be a whole number, 0 or more.');
  return Number(text);
}

function releaseFor(text: string): string {
  const release = releaseNamed(text);
  if (release === undefined) throw new InvalidArgumentError(unknownRelease(text));
  return release;
}

function soak(timeMs: number, release: string | undefined, { seed: firstSeed }: { seed: number }): void {
  const suites = release === undefined ? HOLDING_SUITES : suitesOf(release);
  console.log(`Soaking ${suites.map(({ name }) => name).join(', ')} from seed ${firstSeed}.`);
  const deadline = performance.now() + timeMs;
  let scenarios = 0;
  let runs = 0;
  const excused = new Set<string>();
  for (let seed = firstSeed; performance.now() < deadline && !process.exitCode; seed++) {
    for (const suite of suites) {
      const result = runSuite(suite, { seed, ...BATCH });
      scenarios += result.scenarios;
      runs += result.runs;
      for (const property of result.excused) excused.add(property);
      if (result.failure === undefined) continue;
      console.log(`\n${suite.name} fails.\n${result.failure}`);
      console.log(`Again: npm run soak -- 1s ${suite.options.release} --seed ${seed}\n`);
      process.exitCode = 1;
    }
  }
  if (excused.size > 0) console.log(`Excused, as fixing the quirks cured them: ${[...excused].sort().join(', ')}.`);
  console.log(`${process.exitCode ? 'Failed after' : 'No failure in'} ${scenarios} scenarios and ${runs} runs.`);
}

new Command('npm run soak --')
  .description('Runs the suites that must hold, on fresh seeds.')
  .argument('[time]', 'how long, such as 10m (default: 1m)', durationMs)
  .argument('[release]', 'only this release, by any name or version', releaseFor)
  .option('--seed <n>', 'the first seed', seedOf, randomInt(2 ** 30))
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .action((timeMs = 60_000, release, flags) => soak(timeMs, release, flags))
  .parse();
