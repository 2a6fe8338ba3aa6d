import { readFileSync, writeFileSync } from 'node:fs';
import { Argument, Command } from 'commander';
import { packagePath } from '../../src/base/package.ts';
import { QUIRK_ROWS } from '../../src/nova/quirks.ts';
import type { Scenario } from '../../src/scenario/types.ts';
import { CATCHES, findCatch } from './catches.ts';

const STORE = packagePath('test', 'properties', 'suites', 'catches.json');
const MOST_SCENARIOS = 100_000;

/** Searches anew, and stores each scenario, so that `npm test` need only search its schedules. */
function refresh(quirks: readonly string[]): void {
  const stored: Record<string, Scenario> = JSON.parse(readFileSync(STORE, 'utf8'));
  for (const row of CATCHES.filter(({ quirk }) => quirks.length === 0 || quirks.includes(quirk))) {
    const scenario = findCatch(row, 1, MOST_SCENARIOS);
    console.log(`${row.label}: ${scenario ? 'caught' : `not caught in ${MOST_SCENARIOS} scenarios`}`);
    if (scenario) stored[row.label] = scenario;
    else process.exitCode = 1;
    const lines = CATCHES.flatMap(({ label }) =>
      stored[label] ? `  ${JSON.stringify(label)}: ${JSON.stringify(stored[label])}` : [],
    );
    writeFileSync(STORE, `{\n${lines.join(',\n')}\n}\n`);
  }
}

new Command('npm run catch --')
  .description('Has generated scenarios catch each quirk, and stores them for the tests.')
  .addArgument(new Argument('[quirks...]', 'by default all').choices(QUIRK_ROWS.map(({ name }) => name)))
  .action(refresh)
  .parse();
