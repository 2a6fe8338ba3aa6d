import { wrapped } from '../base/layout.ts';
import { printable } from '../base/printable.ts';
import { counted, shellWord } from '../base/words.ts';
import { OPTION_ROWS } from '../nova/options.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { hasMoves } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import type { Diagnosis, NovaDifference, OtherRace, Sentence, Trace, TraceViolation } from '../trace/trace.ts';
import { processName } from './doer.ts';
import { faultInjected } from './narrate.ts';
import { outcomeLine } from './outcome-text.ts';
import { settingOf } from './setting.ts';

/** What goes wrong unless a quirk or option is changed. */
const CAUSES = new Map<string, string | undefined>([
  ...QUIRK_ROWS.map(({ name, cause }) => [name, cause] as const),
  ...OPTION_ROWS.map(({ section, name, safe }) => [`${section}.${name}`, safe?.cause] as const),
]);

const MOST_LINES = 14;
export const MOST_RACES = 2;
const RANKS: Record<Sentence['weight'], number> = { routine: 0, context: 1, notable: 2 };

/** A move changes rows, guests, allocations and trackers alike. These words mark the sentences that bear on a property. */
const TOPICS = new Map([
  ['no-leaked-allocation', /allocation/],
  ['guests-accounted', /allocation|guest|flavor/],
  ['capacity', /allocation|guest/],
  ['anti-affinity', /chooses|trusts|member|late/],
  ['affinity', /chooses|reads group|member|late/],
  ['guest-survives', /guest/],
  ['single-guest', /guest/],
  ['usage-tracked', /usage|audit|claims|as reverted/],
  [
    'pins-exclusive',
    /audit| fits |publishes|crashes|saves .*the host|migration as (reverted|confirmed|completed|done|error|failed)/,
  ],
  ['quota', /quota|flavor/],
]);

/** Placement sees no cell or device, so its two answers and what a scheduler saw of those explain a choice. */
const ON_HARDWARE = /^the scheduler reads .*, and sees |^Placement's first answer|^a second query .* adds (?!no host)/;

const rankAlone = ({ weight, text }: Sentence): number => (ON_HARDWARE.test(text) ? RANKS.notable : RANKS[weight]);

/** With moves, a story is too long for all that is notable. What began each request and what bears on the property lead. */
function rankerFor({ scenario, violations }: Trace): (sentence: Sentence) => number {
  if (!hasMoves(scenario)) return rankAlone;
  const topic = TOPICS.get(violations[0]?.property ?? '');
  const leads = (text: string): boolean =>
    /^the API (accepts|refuses|marks|deletes) /.test(text) || topic?.test(text) === true;
  return (said) => (said.weight !== 'routine' && leads(said.text) ? RANKS.notable + 1 : rankAlone(said));
}

/** Picks the steps worth a line: the races and the violation, how each thread ended, then the weightiest, latest first. */
function selectSteps(trace: Trace, essential: readonly number[], last: number, most: number): number[] {
  const { events, choices } = trace;
  const rank = rankerFor(trace);
  const rankOf = (step: number): number => Math.max(0, ...(events[step - 1]?.says ?? []).map(rank));
  const others = Array.from({ length: last }, (_, index) => last - index)
    .filter((step) => rankOf(step) > 0 && !essential.includes(step))
    .sort((a, b) => rankOf(b) - rankOf(a));
  const endings = new Map(others.toReversed().map((step) => [choices[step - 1]?.thread, step]));
  const kept = [...new Set([...essential, ...endings.values(), ...others])].slice(0, Math.max(most, essential.length));
  return kept.sort((a, b) => a - b);
}

function stepText({ events, choices }: Trace, step: number): string {
  const says = events[step - 1]?.says ?? [];
  const weighty = says.filter(({ weight }) => weight !== 'routine');
  const text = (weighty.length > 0 ? weighty : says).slice(0, 2).map((sentence) => sentence.text);
  return (
    text.join('; ') ||
    (choices[step - 1]?.kind === 'rest'
      ? 'the cloud comes to rest'
      : `${processName(events[step - 1]?.process ?? '')} takes ${choices[step - 1]?.thread} into account`)
  );
}

function marksOf(races: Diagnosis['races'], violationStep: number): Map<number, string> {
  const marks = new Map<number, string>();
  const mark = (step: number, text: string): unknown =>
    marks.set(step, [marks.get(step), text].filter(Boolean).join('; '));
  for (const { first, second, staleRead } of races) {
    mark(first, staleRead ? 'stale read' : `races step ${second}`);
    mark(second, staleRead ? `overtakes step ${first}` : `races step ${first}`);
  }
  mark(violationStep, 'violation');
  return marks;
}

function raceText({ races, inTurn }: Diagnosis, lastStep: number): string {
  const told = races.slice(0, MOST_RACES).map(({ first, second, staleRead }) => {
    if (!staleRead) return `step ${first} gets in ahead of step ${second}`;
    if (second > lastStep) return `step ${first} relies on a passing state, which step ${second} undoes too late`;
    return `what step ${first} read is overwritten by step ${second} before it is acted on`;
  });
  const isSettled = !inTurn || (inTurn.complete && !inTurn.otherOrder);
  if (told.length === 0 && isSettled) return 'Race: the property holds when the requests come one after another.';
  if (told.length === 0) return 'Race: this run needs its requests to overlap, though no one pair of steps decides it.';
  return `Race: ${told.join(', and ')}. With ${told.length > 1 ? 'either' : 'that'} pair the other way round, the property holds.`;
}

/** What is said of requests in turn is true of the scenario before it was shrunk. */
function orderLines(diagnosis: Diagnosis, lastStep: number): string[] {
  const { needsRace, needsOverlap, inTurn } = diagnosis;
  if (!needsRace) {
    const how = needsOverlap ? ', though not in this run' : '';
    return [`No race between requests: this also happens when they come one after another${how}.`];
  }
  const holds = inTurn?.complete === false ? `held in a sample of ${counted(inTurn.runs, 'run')}` : 'holds';
  const asListed = `Order: the property ${holds} when the requests come one after another as listed`;
  if (needsOverlap === false && inTurn?.otherOrder === false)
    return [`${asListed}, if it is judged after each. In this run they do not overlap, but are judged together.`];
  if (needsOverlap === false) return [`${asListed}, but not in the order of this run. They need not overlap.`];
  const race = raceText(diagnosis, lastStep);
  if (inTurn?.otherOrder) return [race, `${asListed}, but not in every other order.`];
  return inTurn?.complete === false ? [race, `${asListed}.`] : [race];
}

function flagsOf(together: Diagnosis['cures']): string {
  const flags = together.map(
    ({ setting, value }) => `${setting.includes('.') ? '--set' : '--quirk'} ${setting}=${value}`,
  );
  return `${flags.join(' ')}${flags.length > 1 ? ' together' : ''}`;
}

function otherRaceText({ cure }: OtherRace): string {
  return `, but another run still violates it${cure.length > 0 ? `, and needs ${flagsOf(cure)} too` : ''}`;
}

function causes(trace: Trace, diagnosis: Diagnosis, lastStep: number): string[] {
  const faults = trace.choices
    .slice(0, lastStep)
    .flatMap(
      (choice) =>
        faultInjected(choice) ?? (choice.kind === 'request' && choice.what.startsWith('restart ') ? choice.what : []),
    );
  // A plain defect is a likelier cause than a policy, which has named values.
  const singly = diagnosis.cures.toSorted(
    (a, b) => Number(typeof a.value === 'string') - Number(typeof b.value === 'string'),
  );
  const cures = [...singly.map((cure) => [cure]), ...(diagnosis.jointCure ? [diagnosis.jointCure] : [])].flatMap(
    (together) => {
      const other = diagnosis.otherRaces?.find(({ despite }) => despite[0] === together[0]?.setting);
      return [
        ...together.map(({ setting }) => `Cause: ${CAUSES.get(setting) ?? setting}.`),
        `Fix${trace.nova ? ' in the model' : ''}: with ${flagsOf(together)} the property holds in this run${other ? otherRaceText(other) : ''}.`,
      ];
    },
  );
  const down = trace.scenario.hosts.filter(({ up }) => up === false).map(({ name }) => `${name} is down`);
  if (cures.length === 0) for (const fault of down) faults.push(fault);
  const blame =
    cures.length === 0 ? 'Cause: an injected fault that Nova does not recover from' : 'Needs an injected fault';
  return [
    ...orderLines(diagnosis, lastStep),
    ...(faults.length > 0 ? [`${blame}: ${faults.join('; ')}.`] : []),
    ...cures,
  ];
}

/** The keys of a scenario that can break a property before the first step. */
function startingKeys({ servers }: Scenario, { property, message }: TraceViolation): string {
  const holders = property === 'capacity' ? /\((?:(.*), )?"leaked"\) take/.exec(message) : null;
  if (holders) return holders[1] === undefined ? '"leaked"' : '"servers" or "leaked"';
  return servers.length > 0 ? '"servers"' : '"hosts"';
}

/** A path that starts with a dash would be read as a flag. */
const pathWord = (path: string): string => shellWord(path.startsWith('-') ? `./${path}` : path);

export function replayCommand(path: string, pluginFiles: readonly string[], nova?: string): string {
  const flags = [
    ...(nova === undefined ? [] : [`--nova ${pathWord(nova)}`]),
    ...pluginFiles.map((file) => `--plugin ${pathWord(file)}`),
  ];
  return ['novarace replay', pathWord(path), ...flags].join(' ');
}

function replayText({ plugins }: Trace, path: string, nova: string | undefined): string {
  const options = nova === undefined ? 'plugins' : `nova: ${JSON.stringify(nova)}, plugins`;
  if (plugins?.objects)
    return `await replay(${JSON.stringify(path)}, { ${options} }), since a command cannot name a plugin that is no file`;
  return replayCommand(path, plugins?.files ?? [], nova);
}

/** By step, the function of Nova's that took it. */
type Functions = ReadonlyMap<number, string>;

function stepLines(trace: Trace, step: number, functions: Functions | undefined, mark?: string): string[] {
  return [
    `${String(step).padStart(6)}  ${stepText(trace, step)}${mark ? `   <- ${mark}` : ''}`,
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

/** Tells the first violation of a trace in about twenty lines. */
export function explain(
  trace: Trace,
  {
    path,
    nova,
    functions,
    mostLines = MOST_LINES,
  }: { path?: string; nova?: string; functions?: Functions; mostLines?: number } = {},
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
    const steps = selectSteps(trace, [...marks.keys()], violation.step, mostLines);
    lines.push(...wrapped(`Case: ${settingOf(trace.scenario)}.`));
    lines.push(...steps.flatMap((step) => stepLines(trace, step, functions, marks.get(step))));
    lines.push(`        (${counted((steps.at(-1) ?? 0) - steps.length, 'other step')} folded)`);
    if (diagnosis) lines.push(...causes(trace, diagnosis, violation.step).flatMap((line) => wrapped(line)));
  }
  if (path !== undefined) lines.push(`Replay: ${replayText(trace, path, nova)}`);
  return lines.map(printable).join('\n');
}
