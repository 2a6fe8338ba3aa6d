import { resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../base/errors.ts';
import { checkOutput, discardOutput, writeOutput } from '../base/files.ts';
import { SIMULATION_PAGE, simulationPage } from '../simulate/page.ts';
import type { SimulationReport } from '../simulate/simulate.ts';
import { SIMULATION_CSV, simulationCsv, simulationLines } from '../simulate/tables.ts';
import { present } from './output.ts';
import { retiringOutputs } from './stale-outputs.ts';

export interface SimulationFiles {
  readonly html?: string;
  readonly csv?: string;
}

export function withSimulationFiles(command: Command): Command {
  return retiringOutputs(command, {
    html: (path) => discardOutput(path, SIMULATION_PAGE),
    csv: (path) => discardOutput(path, SIMULATION_CSV),
  })
    .option('--html <file>', 'also write the simulation as one offline page with charts')
    .option('--csv <file>', 'also write it as CSV, a row for each setting');
}

export function checkSimulationFiles({ html, csv }: SimulationFiles): void {
  if (html !== undefined && csv !== undefined && resolve(html) === resolve(csv))
    throw new InputError('--html and --csv name the same file.');
  if (html !== undefined) checkOutput(html, SIMULATION_PAGE);
  if (csv !== undefined) checkOutput(csv, SIMULATION_CSV);
}

/** Prints first, so that a file that cannot be written does not cost the result. */
export function presentSimulation(
  report: SimulationReport,
  { html, csv, json }: SimulationFiles & { json?: boolean },
): void {
  present(report, json, () => simulationLines(report));
  if (html !== undefined) writeOutput(html, SIMULATION_PAGE, simulationPage(report));
  if (csv !== undefined) writeOutput(csv, SIMULATION_CSV, simulationCsv(report));
}
