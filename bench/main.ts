import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, totalmem } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Argument, Command, InvalidArgumentError } from 'commander';
import type { Measure, Report, Row, Settings, Table } from './measure.ts';
import { crowds } from './measures/crowds.ts';
import { embedded } from './measures/embedded.ts';
import { jobs } from './measures/jobs.ts';
import { largeProof, proofJobs } from './measures/large-proof.ts';
import { proofs } from './measures/proofs.ts';
import { python } from './measures/python.ts';
import { ranking } from './measures/ranking.ts';
import { reduction } from './measures/reduction.ts';
import { releasedProof } from './measures/released-proof.ts';
import { releasedRuns } from './measures/released-runs.ts';
import { largeRuns, smallRuns } from './measures/runs.ts';
import { scale } from './measures/scale.ts';
import { states } from './measures/states.ts';
import { generatedRaces, strategies } from './measures/strategies.ts';

const MEASURES: Readonly<Record<string, Measure>> = {
  'small-runs': smallRuns,
  'large-runs': largeRuns,
  'released-runs': releasedRuns,
  reduction,
  states,
  proofs,
  'released-proof': releasedProof,
  'large-proof': largeProof,
  'proof-jobs': proofJobs,
  jobs,
  scale,
  crowds,
  embedded,
  ranking,
  python,
  strategies,
  'generated-races': generatedRaces,
};

/** One run of Nova 26.2.2 on the hardware of bench/README.md, which says how it was timed. */
const NOVA_SECONDS: Settings = { novaTwo: 1.1, novaThree: 2 };

function markdown([heading = [], ...lines]: Table): string {
  return [heading, heading.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function headline(rows: readonly Row[]): Table {
  const lines = rows.map((row) => [row.measure, row.ours, row.against, row.ratio, row.target, row.verdict]);
  return [['Measure', 'novarace', 'Against', 'Ratio', 'Target', 'Verdict'], ...lines];
}

function hardware(): string {
  const memory = Math.round(totalmem() / 2 ** 30);
  return `${cpus()[0]?.model.trim()}, ${availableParallelism()} cores, ${memory} GB, Node ${process.versions.node}.`;
}

/** A process for each measure, so that none inherits another's compiled code or peak memory. */
function inOwnProcess(name: string, { novaTwo, novaThree, against }: Settings): Report {
  console.error(`Measuring ${name}`);
  const flags = [
    '--json',
    `--nova-two=${novaTwo}`,
    `--nova-three=${novaThree}`,
    ...(against ? [`--against=${against}`] : []),
  ];
  const output = execFileSync(process.execPath, [fileURLToPath(import.meta.url), name, ...flags], {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  return JSON.parse(output);
}

async function bench(names: readonly string[], { json, ...settings }: Settings & { json?: boolean }): Promise<void> {
  const chosen = Object.entries(MEASURES).filter(([name]) => names.length === 0 || names.includes(name));
  if (json) {
    for (const [, measure] of chosen) console.log(JSON.stringify(await measure(settings)));
    return;
  }
  const reports = chosen.map(([name]) => inOwnProcess(name, settings));
  const rows = reports.flatMap((report) => report.rows ?? []);
  const tables = [
    ...(rows.length > 0 ? [headline(rows)] : []),
    ...reports.flatMap(({ table }) => (table ? [table] : [])),
  ];
  console.log([hardware(), ...tables.map(markdown)].join('\n\n'));
}

function seconds(text: string): number {
  const value = Number(text);
  if (!(value > 0 && Number.isFinite(value))) throw new InvalidArgumentError('It must be a number above 0.');
  return value;
}

await new Command('npm run bench --')
  .description('Measures speed and size, as bench/README.md describes.')
  .addArgument(new Argument('[measures...]', 'by default all').choices(Object.keys(MEASURES)))
  .option('--nova-two <seconds>', 'one run of real Nova on anti-affinity-2-on-2', seconds, NOVA_SECONDS.novaTwo)
  .option('--nova-three <seconds>', 'one run of real Nova on anti-affinity-3-on-3', seconds, NOVA_SECONDS.novaThree)
  .option('--against <folder>', 'a built checkout of an earlier commit, to compare with')
  .option('--json', 'measure in this process, and print one line of JSON for each measure')
  .action(bench)
  .parseAsync();
