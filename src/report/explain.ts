import { wrapped } from '../base/layout.ts';
import { printable } from '../base/printable.ts';
import { counted, shellWord } from '../base/words.ts';
import { hasMoves } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import type { NovaDifference, Trace, TraceViolation } from '../trace/trace.ts';
import { causeSteps } from './cure-text.ts';
import { causes, MOST_RACES, marksOf } from './diagnosis-text.ts';
import { likeRequests } from './like-requests.ts';
import { outcomeLine } from './outcome-text.ts';
import { settingOf } from './setting.ts';
import { remarksAt, selectSteps, stepText } from './story.ts';
import { termsIn } from './terms.ts';

const MOST_LINES = 14;
const MOST_LINES_WITH_MOVES = 22;

/** The keys of a scenario that can break a property before the first step. */
function startingKeys({ servers }: Scenario, { property, message }: TraceViolation): string {
  const holders = property === 'capacity' ? /\((?:(.*), )?"leaked"\) take/.exec(message) : null;
  if (holders) return holders[1] === undefined ? '"leaked"' : '"servers" or "leaked"';
  return servers.length > 0 ? '"servers"' : '"hosts"';
}

/** A path that starts with a dash would be read as a flag. */
const pathWord = (path: string): string => shellWord(path.startsWith('-') ? `./${path}` : path);

export function replayCommand(path: string, pluginFiles: readonly string[], nova?: string, python?: string): string {
  const flags = [
    ...(nova === undefined ? [] : [`--nova ${pathWord(nova)}`]),
    ...pluginFiles.map((file) => `--plugin ${pathWord(file)}`),
    ...(python === undefined ? [] : [`--python ${pathWord(python)}`]),
  ];
  return ['novarace replay', pathWord(path), ...flags].join(' ');
}

function replayText({ plugins }: Trace, path: string, nova: string | undefined): string {
  const named = Object.entries({ nova, python: plugins?.python }).filter(([, value]) => value !== undefined);
  const options = [...named.map(([name, value]) => `${name}: ${JSON.stringify(value)}`), 'plugins'].join(', ');
  if (plugins?.objects)
    return `await replay(${JSON.stringify(path)}, { ${options} }), since a command cannot name a plugin that is no file`;
  return replayCommand(path, plugins?.files ?? [], nova, plugins?.python);
}

/** By step, the function of Nova's that took it. */
type Functions = ReadonlyMap<number, string>;

function stepLines(trace: Trace, step: number, functions: Functions | undefined, mark?: string, tag = ''): string[] {
  return [
    `${String(step).padStart(6)}  ${tag}${stepText(trace, step)}${mark ? `   <- ${mark}` : ''}`,
    ...remarksAt(trace, step).map((reason) => `          ${reason}`),
    ...(functions?.has(step) ? [`          in ${functions.get(step)}`] : []),
  ];
}

/** Once Nova has departed, the events tell what only the model did. */
function departureLines(
  trace: Trace,
  { step, model, nova }: NovaDifference,
  mostLines: number,
  functions?: Functions,
): string[] {
  const shared = selectSteps(trace, [], step - 1, mostLines);
  return [
    ...wrapped(`Case: ${settingOf(trace.scenario)}.`),
    "The model's steps, until Nova was seen to depart from them:",
    ...shared.flatMap((each) => stepLines(trace, each, functions)),
    `        (${counted(step - 1 - shared.length, 'other step')} folded)`,
    ...wrapped(`Departure: at step ${step} ${nova}, where in the model ${model}.`),
    ...wrapped(`Nova ends with: ${outcomeLine(trace.outcome)}.`),
  ];
}

/** Tells the first violation of a trace in about a screen of text. */
export function explain(
  trace: Trace,
  {
    path,
    nova,
    functions,
    mostLines = hasMoves(trace.scenario) ? MOST_LINES_WITH_MOVES : MOST_LINES,
    withTerms = true,
  }: { path?: string; nova?: string; functions?: Functions; mostLines?: number; withTerms?: boolean } = {},
): string {
  const [violation] = trace.violations;
  if (!violation) return 'This run violates nothing.';
  const { nova_difference: departure } = trace;
  const lines = [
    `${violation.property} is violated${trace.nova ? ` on Nova ${trace.nova}` : ''}: ${violation.message}.`,
  ];
  if (departure && departure.step <= violation.step && !trace.diagnosis) {
    lines.push(...departureLines(trace, departure, mostLines, functions));
  } else if (violation.step === 1) {
    lines.push(
      'This is so before the first step. It is no race.',
      `It also hides any race on ${violation.property}. To search for one, correct the scenario's ${startingKeys(trace.scenario, violation)}.`,
    );
  } else {
    const { diagnosis } = trace;
    const marks = marksOf(diagnosis?.needsRace ? diagnosis.races.slice(0, MOST_RACES) : [], violation.step);
    const essential = new Set([...marks.keys(), ...(diagnosis ? causeSteps(trace, diagnosis) : [])]);
    const steps = selectSteps(trace, [...essential], violation.step, mostLines);
    const { tagAt, legend } = likeRequests(trace);
    lines.push(...[`Case: ${settingOf(trace.scenario)}.`, ...legend].flatMap((line) => wrapped(line)));
    lines.push(...steps.flatMap((step) => stepLines(trace, step, functions, marks.get(step), tagAt(step))));
    lines.push(`        (${counted((steps.at(-1) ?? 0) - steps.length, 'other step')} folded)`);
    if (diagnosis) lines.push(...causes(trace, diagnosis, violation.step).flatMap((line) => wrapped(line)));
  }
  if (withTerms && violation.step > 1) lines.push(...termsIn(lines.join('\n')).flatMap((line) => wrapped(line)));
  if (path !== undefined) lines.push(`Replay: ${replayText(trace, path, nova)}`);
  return lines.map(printable).join('\n');
}
