import { counted } from '../base/words.ts';
import type { ConformReport, Disagreement } from './conform.ts';

export function disagreementLines({ direction, run, step, model, nova, trace }: Disagreement): string[] {
  const heading =
    direction === 'model-to-nova'
      ? `Nova departs from run ${run} of the model at step ${step}.`
      : `The model has no run like run ${run} of Nova. The nearest parts from it at step ${step}.`;
  return [
    heading,
    `  In the model: ${model}.`,
    `  But ${nova}.`,
    ...(trace ? [`  The model's run is in ${trace}.`] : []),
  ];
}

export function conformLines(report: ConformReport): string[] {
  const { scenario, nova, seed, steered, recorded, undecided, disagreements, interrupted } = report;
  const found = disagreements.length === 0 ? 'No disagreement' : counted(disagreements.length, 'disagreement');
  return [
    ...disagreements.flatMap(disagreementLines),
    `${found} between the model and Nova ${nova} on ${scenario}${interrupted ? ' before the command was stopped' : ''}.`,
    `Steered Nova through ${counted(steered, 'run')} of the model, and looked for ${counted(recorded, 'run')} of Nova in the model, with seed ${seed}.`,
    ...(undecided > 0 ? [`For ${undecided} of those the search ran out of budget, which shows nothing.`] : []),
  ];
}
