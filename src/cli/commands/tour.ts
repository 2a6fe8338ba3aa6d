import type { Command } from 'commander';
import { wrapped } from '../../base/layout.ts';
import { counted } from '../../base/words.ts';
import { type SamplePlan, sample, samplerFor } from '../../check/sample.ts';
import { compile } from '../../cloud/compile.ts';
import { explain } from '../../report/explain.ts';
import { cataloguePath, catalogueSummary } from '../../scenario/catalogue.ts';
import { minimiseSync } from '../../shrink/minimise.ts';
import { openInput } from '../input.ts';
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
];

/** Searches one report as it is and with its fix, and says whether it was there and then gone. */
export async function visit({ name, property, fix }: Stop): Promise<{ lines: string[]; isShown: boolean }> {
  const model = compile(openInput(cataloguePath(name), {}).scenario, { properties: [property] });
  const run = (await sample(model, PLAN)).firstRuns.get(property);
  if (run === undefined) {
    return { lines: [`NOT REPRODUCED: none of ${counted(PLAN.runs, 'run')} violates ${property}.`], isShown: false };
  }
  const trace = minimiseSync(model, (own) => samplerFor(own, PLAN, run), property);

  const fixed = compile(openInput(cataloguePath(name), { quirk: [fix] }).scenario, { properties: [property] });
  const { runs, firstRuns } = await sample(fixed, PLAN);
  const isGone = !firstRuns.has(property);
  const verdict = isGone
    ? `Gone: searched again with only ${fix}, and none of ${counted(runs, 'sampled run')} violates ${property}.`
    : `NOT GONE: with ${fix}, ${property} is still violated.`;
  return {
    lines: [
      `Reproduced on ${model.scenario.release} in run ${run + 1}, then shrunk:`,
      ...explain(trace, { mostLines: STEPS_TOLD }).split('\n'),
      ...wrapped(verdict),
    ],
    isShown: isGone,
  };
}

export function tourCommand(program: Command, finish: Finish): void {
  program
    .command('tour')
    .description('reproduce five reported defects of Nova, and search for each again with its fix')
    .action(async () => {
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
