import { resolve } from 'node:path';
import type { Command } from 'commander';
import { InputError } from '../base/errors.ts';
import { refuseToOverwrite, writeFileAtomically } from '../base/files.ts';
import { isSimulationPage, simulationPage } from '../simulate/page.ts';
import type { SimulationReport } from '../simulate/simulate.ts';
import { isSimulationCsv, simulationCsv, simulationLines } from '../simulate/tables.ts';
import { present } from './output.ts';

export interface SimulationFiles {
  readonly html?: string;
  readonly csv?: string;
}

export function withSimulationFiles(command: Command): Command {
  return command
    .option('--html <file>', 'also write the simulation as one offline page with charts')
    .option('--csv <file>', 'also write it as CSV, a row for each setting');
}

export function refuseToOverwriteOthers({ html, csv }: SimulationFiles): void {
  if (html !== undefined && csv !== undefined && resolve(html) === resolve(csv))
    throw new InputError('--html and --csv name the same file.');
  if (html !== undefined) refuseToOverwrite(html, isSimulationPage, "a simulation's page");
  if (csv !== undefined) refuseToOverwrite(csv, isSimulationCsv, "a simulation's CSV");
}

/** Prints first, so that a file that cannot be written does not cost the result. */
export function presentSimulation(
  report: SimulationReport,
  { html, csv, json }: SimulationFiles & { json?: boolean },
): void {
  present(report, json, () => simulationLines(report));
  refuseToOverwriteOthers({ html });
  if (html !== undefined) writeFileAtomically(html, simulationPage(report));
  refuseToOverwriteOthers({ csv });
  if (csv !== undefined) writeFileAtomically(csv, simulationCsv(report));
}
