import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { Command } from 'commander';
import fc from 'fast-check';
import { InputError } from '../../src/base/errors.ts';
import { counted } from '../../src/base/words.ts';
import type { Nova } from '../../src/bridge/nova.ts';
import { NovaError } from '../../src/bridge/puppet.ts';
import { releaseFor } from '../../src/bridge/support.ts';
import { duration, repeatable, wholeNumber } from '../../src/cli/flags.ts';
import { pluginSet } from '../../src/cloud/open.ts';
import { conform } from '../../src/on-nova/conform.ts';
import { disagreementLines } from '../../src/on-nova/conform-text.ts';
import { withNova } from '../../src/on-nova/with-nova.ts';
import type { FaultBudget } from '../../src/scenario/types.ts';
import { USUAL_OPERATIONS } from '../arbitraries/options.ts';
import { arbitraryScenario } from '../arbitraries/scenario.ts';

interface Flags {
  readonly seed: number;
  readonly runs: number;
  readonly scenarios?: number;
  readonly moves?: boolean;
  readonly drains?: boolean;
  readonly resources?: boolean;
  readonly fault?: readonly FaultBudget[];
}

const MOST_SERVERS = 4;

async function soak(
  nova: Nova,
  timeMs: number,
  { seed: first, runs, scenarios = Infinity, fault, moves, drains, resources }: Flags,
): Promise<void> {
  console.log(`Comparing the model with Nova ${nova.version} from seed ${first}.`);
  const generated = arbitraryScenario({
    release: releaseFor(nova.version),
    maxServers: MOST_SERVERS,
    faults: fault,
    moves,
    resources,
    operations: drains ? [...USUAL_OPERATIONS, 'drain'] : undefined,
  });
  const deadline = performance.now() + timeMs;
  const total = { scenarios: 0, runs: 0, undecided: 0, disagreements: 0 };
  for (let seed = first; performance.now() < deadline && total.scenarios < scenarios; seed++) {
    for (const scenario of fc.sample(generated, { seed, numRuns: 1 })) {
      const loaded = { scenario: { ...scenario, name: `generated-${seed}` }, plugins: pluginSet([]) };
      const report = await conform(nova, loaded, { runs, seed, out: join('.novarace', 'conform') });
      total.scenarios++;
      total.runs += runs;
      total.undecided += report.undecided;
      total.disagreements += report.disagreements.length;
      const found = counted(report.disagreements.length, 'disagreement');
      console.log([`Seed ${seed}: ${found}.`, ...report.disagreements.flatMap(disagreementLines)].join('\n'));
      if (report.undecided > 0) console.log(`The search ran out of budget for ${counted(report.undecided, 'run')}.`);
    }
  }
  console.log(
    `${counted(total.disagreements, 'disagreement')} and ${total.undecided} undecided in ${counted(total.runs, 'run')} each way, over ${counted(total.scenarios, 'scenario')}.`,
  );
  if (total.disagreements + total.undecided > 0) process.exitCode = total.disagreements > 0 ? 1 : 3;
}

await new Command('npm run conform --')
  .description('Runs conform on generated scenarios.')
  .argument('[time]', 'how long, such as 10m (default: 1m)', duration)
  .argument('[nova]', 'victoria, zed, 2025.1, or a Python that has Nova', 'zed')
  .option('--seed <n>', 'the first seed', wholeNumber(0), randomInt(2 ** 30))
  .option('--runs <n>', 'how many runs of each scenario, in each direction', wholeNumber(1), 3)
  .option('--scenarios <n>', 'stop after this many', wholeNumber(1))
  .option('--moves', 'give every scenario moves')
  .option('--resources', 'add NUMA cells, devices, traits and volumes')
  .option('--drains', 'add drains and limits of parallelism')
  .option('--fault <budget>', 'a fault budget that may be above 0 (default: spawn_failures and audits)', repeatable)
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .action((timeMs = 60_000, name, flags) =>
    withNova(name, { onProgress: console.error }, (nova) => soak(nova, timeMs, flags)),
  )
  .parseAsync()
  .catch((error: unknown) => {
    if (!(error instanceof InputError || error instanceof NovaError)) throw error;
    console.error(error.message);
    process.exitCode = error instanceof InputError ? 2 : 3;
  });
