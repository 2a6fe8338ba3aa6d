import type { Command } from 'commander';
import { wrapped } from '../../base/layout.ts';
import { counted } from '../../base/words.ts';
import { type SamplePlan, sample, samplerFor } from '../../check/sample.ts';
import { compile } from '../../cloud/compile.ts';
import type { LoadedScenario } from '../../cloud/open.ts';
import { courseLines, replayOnNova } from '../../on-nova/replay.ts';
import { explain } from '../../report/explain.ts';
import { statusText } from '../../report/replay-status.ts';
import { cataloguePath, catalogueSummary } from '../../scenario/catalogue.ts';
import { minimiseSync } from '../../shrink/minimise.ts';
import type { Trace } from '../../trace/trace.ts';
import { openInput } from '../input.ts';
import { onNova } from '../nova.ts';
import { EXIT, type Finish, print } from '../output.ts';

interface Stop {
  readonly name: string;
  readonly property: string;
  /** As given to `--quirk`. */
  readonly fix: string;
}

const STOPS: readonly Stop[] = [
  { name: 'masked-fault', property: 'fault-names-cause', fix: 'scheduler_fault_hides_driver_error=false' },
  { name: 'stranded-capacity', property: 'no-stranded-capacity', fix: 'error_servers=release_when_clean' },
  { name: 'forced-host-limits', property: 'forced-host-consistent', fix: 'forced_host_limits=always' },
  { name: 'stuck-build', property: 'no-stuck-build', fix: 'exhausted_retries_stay_in_build=false' },
  { name: 'late-check-blame', property: 'host-blame', fix: 'late_check_counts_as_failed_build=false' },
];

const PLAN: SamplePlan = { seed: 1, strategy: 'portfolio', runs: 500 };
const STEPS_TOLD = 7;

const NEXT = [
  'Try next:',
  '  npx novarace list                           the whole catalogue',
  '  npx novarace check split-affinity-group     a race that Nova 26.2.2 still has',
  '  npx novarace outcomes anti-affinity-2-on-2  the ways in which two racing boots end',
  '  npx novarace tour --nova                    the fifth report on real Nova (a large download)',
];

const NEXT_ON_NOVA = [
  'Try next:',
  '  npx novarace check split-affinity-group --nova zed  a race that Nova 26.2.2 still has',
];

/** The first sampled run that violates the property, shrunk. */
async function find(loaded: LoadedScenario, property: string): Promise<{ run: number; trace: Trace } | undefined> {
  const model = compile(loaded.scenario, { properties: [property] });
  const run = (await sample(model, PLAN)).firstRuns.get(property);
  if (run === undefined) return undefined;
  return { run, trace: minimiseSync(model, (own) => samplerFor(own, PLAN, run), property) };
}

const notFound = (property: string): string =>
  `NOT REPRODUCED: none of ${counted(PLAN.runs, 'run')} violates ${property}.`;

/** Searches one report as it is and with its fix, and says whether it was there and then gone. */
export async function visit({ name, property, fix }: Stop): Promise<{ lines: string[]; isShown: boolean }> {
  const found = await find(openInput(cataloguePath(name), {}), property);
  if (!found) return { lines: [notFound(property)], isShown: false };
  const { run, trace } = found;

  const fixed = compile(openInput(cataloguePath(name), { quirk: [fix] }).scenario, { properties: [property] });
  const { runs, firstRuns } = await sample(fixed, PLAN);
  const isGone = !firstRuns.has(property);
  const verdict = isGone
    ? `Gone: searched again with only ${fix}, and none of ${counted(runs, 'sampled run')} violates ${property}.`
    : `NOT GONE: with ${fix}, ${property} is still violated.`;
  return {
    lines: [
      `Reproduced on ${trace.scenario.release} in run ${run + 1}, then shrunk:`,
      ...explain(trace, { mostLines: STEPS_TOLD, withTerms: false }).split('\n'),
      ...wrapped(verdict),
    ],
    isShown: isGone,
  };
}

/** Replays one race on a Nova that has it and on one that has its fix, and says whether each did as it should. */
async function tourNova(): Promise<boolean> {
  const [name, property] = ['late-check-blame', 'host-blame'];
  const loaded = openInput(cataloguePath(name), { release: 'victoria' });
  const { trace } = (await find(loaded, property)) ?? {};
  print([`${name}: ${catalogueSummary(name)}`, '', ...(trace ? [] : [notFound(property)])]);
  if (!trace) return false;
  let isShown = true;
  for (const [release, due] of [
    ['victoria', 'reproduced'],
    ['zed', 'fixed'],
  ] as const) {
    print([`Replaying it on real Nova, release ${release}:`]);
    const opened = { ...loaded, scenario: trace.scenario, trace };
    const report = await onNova(release, (nova) => replayOnNova(nova, opened, STEPS_TOLD));
    const verdict = `${report.status === due ? '' : `NOT ${due.toUpperCase()}, but `}${statusText(report)}`;
    const lines = [...(report.explanation?.split('\n') ?? []), ...courseLines(report, trace.scenario), verdict];
    print([...lines.map((line) => `  ${line}`), '']);
    isShown &&= report.status === due;
  }
  print(NEXT_ON_NOVA);
  return isShown;
}

export function tourCommand(program: Command, finish: Finish): void {
  program
    .command('tour')
    .description('reproduce five reported defects of Nova, and search for each again with its fix')
    .option('--nova', 'instead, replay one of them on real Nova: on victoria, and on zed, which has the fix')
    .action(async ({ nova }: { nova?: boolean }) => {
      if (nova) return finish((await tourNova()) ? EXIT.asExpected : EXIT.violation);
      let shown = 0;
      for (const [index, stop] of STOPS.entries()) {
        const { lines, isShown } = await visit(stop);
        if (isShown) shown++;
        print([`${index + 1}. ${stop.name}: ${catalogueSummary(stop.name)}`, ...lines.map((line) => `  ${line}`), '']);
      }
      print([
        `${shown} of ${STOPS.length} reports were reproduced, and not found again with their fix.`,
        `Each search sampled ${counted(PLAN.runs, 'run')} with seed ${PLAN.seed}. A sample is evidence, not proof.`,
        '',
        ...NEXT,
      ]);
      finish(shown === STOPS.length ? EXIT.asExpected : EXIT.violation);
    });
}
