import { withIgnored } from '../check/ignored-in-shards.ts';
import type { LoadedScenario } from '../cloud/open.ts';
import { ignoredAssumptions } from '../scenario/ignored.ts';
import { type SimulationReport, type SimulationSettings, simulateScenario } from '../simulate/simulate.ts';
import { crossVariants } from '../simulate/variants.ts';

/** A simulation whose report also says what any of its variants ignores. */
export async function simulateAndQualify(
  loaded: LoadedScenario,
  settings: SimulationSettings,
): Promise<SimulationReport> {
  const report = await simulateScenario(loaded, settings);
  const scenarios = crossVariants(loaded, { crashes: [] }, settings.vary ?? []).variants.map(
    ({ scenario }) => scenario,
  );
  return {
    ...report,
    assumptions: [report.assumptions, ...new Set(scenarios.flatMap(ignoredAssumptions))].join(' '),
    ...(report.shard && { shard: withIgnored(report.shard, ...scenarios) }),
  };
}
