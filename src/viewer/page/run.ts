import type { DecisionView, Ending, Mark, StepView, ViewModel } from './data.ts';

const HUES = 6;

/** The run that this page shows. */
export const run: ViewModel = JSON.parse(document.getElementById('trace')?.textContent ?? '');

export const marks: ReadonlyMap<number, readonly Mark[]> = new Map(run.marks);

const LONG_NAME = 16;

/** Then a host's name gets a line to itself in a table. */
export const hasLongHostNames = run.capacities.some(([name]) => name.length > LONG_NAME);

export const failures: readonly Ending[] = run.endings.filter(({ failed }) => failed);

const endings = new Map(run.endings.map((ending) => [ending.name, ending]));

export function endingOf(server: string | undefined): Ending | undefined {
  return server === undefined ? undefined : endings.get(server);
}

const decisions = new Map<string, DecisionView[]>();
for (const decision of run.decisions) {
  for (const server of [decision.server, ...(decision.alsoFails ?? [])])
    decisions.set(server, [...decisionsOf(server), decision]);
}

/** In order. */
export function decisionsOf(server: string): readonly DecisionView[] {
  return decisions.get(server) ?? [];
}

const hues = new Map(run.servers.map((server, index) => [server, `hue-${index % HUES}`]));

/** The class that gives a server its colour everywhere. */
export function hueOf(server: string | undefined): string {
  return (server !== undefined && hues.get(server)) || 'hue-none';
}

export function stepAt(number: number | undefined): StepView | undefined {
  return number === undefined ? undefined : run.steps[number - 1];
}

export function textOf({ says, action }: StepView): string {
  return says.join('; ') || action;
}

/** Whether the violation would have happened without this step. */
export function isBystander(step: StepView): boolean {
  return run.violations.length > 0 && !step.causal && !marks.has(step.number);
}
