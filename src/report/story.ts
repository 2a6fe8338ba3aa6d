// Which steps of a run an explanation tells, and in what words.

import { hasMoves } from '../scenario/requests.ts';
import type { Sentence, Trace } from '../trace/trace.ts';
import { choiceReasons } from './choice-reasons.ts';
import { processName } from './doer.ts';
import { remarksOn } from './remarks.ts';

const RANKS: Record<Sentence['weight'], number> = { routine: 0, context: 1, notable: 2 };
const LEADS = RANKS.notable + 1;

const CHOICES = / chooses |finds no host|no host with room/;
const GUESTS =
  /guest|driver spawns|saves .*(the|no) host|starts to terminate|row is destroyed|with which the delete begins.* saves .* no task/;
const ALLOCATIONS = /^Placement (allocates|drops|refuses)|has Placement|allocation on|allocated room/;
const CLAIMS = /refuses to claim| accepts .* testing/;

const anyOf = (...patterns: readonly RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'));

/** By property, the words of the sentences that tell the reads and writes on which it rests, however routine. */
const TOPICS = new Map([
  [
    'no-leaked-allocation',
    anyOf(
      ALLOCATIONS,
      /saves .*(the|no) host|row is destroyed|with which the delete begins.* saves .* no task|that of its/,
    ),
  ],
  ['guests-accounted', anyOf(ALLOCATIONS, GUESTS, /flavor/)],
  ['capacity', anyOf(CHOICES, ALLOCATIONS, GUESTS, CLAIMS)],
  ['forced-host-consistent', anyOf(CHOICES, CLAIMS)],
  ['anti-affinity', anyOf(CHOICES, /trusts|looks for members|late/)],
  ['affinity', anyOf(CHOICES, /reads group|looks for members|late/)],
  ['no-needless-failure', anyOf(CHOICES, /refuses|late .* fails|fails to spawn|ERROR|trusts.* show (?!no member)/)],
  ['soft-policy-honoured', anyOf(CHOICES, /failed build|trusts/)],
  ['no-stuck-build', /the API saves|no task|overwrites|creates a migration|as (error|failed)/],
  ['refusal-harmless', /looks for members|late|overwrites|the state error/],
  ['guest-survives', anyOf(GUESTS, /evacuations from it|as (done|completed)/)],
  ['single-guest', GUESTS],
  [
    'usage-tracked',
    /subtracts|audit|claims|as reverted|its place|writes back|the guest of .* moves|saves .*(the (host|flavor)|no host)/,
  ],
  [
    'pins-exclusive',
    /audit| fits |writes back|stops the guest|row is destroyed|publishes.* (taken|all free)|crashes|migration context|saves .*(the host|its place)|migration as (reverted|confirmed|completed|done|error|failed)/,
  ],
  ['quota', /quota|counts group|adds .* to group|flavor/],
]);

/** Placement sees no cell or device, so its two answers and what a scheduler saw of those explain a choice. */
const ON_HARDWARE = /^the scheduler reads .*, and sees |^Placement's first answer|^a second query .* adds (?!no host)/;

/** A reader needs these to know what is going on at all. */
const OUTLINE =
  /^the API (accepts|refuses|marks|deletes) | (goes down|is up, and)|\(injected\)|gets no answer|the fault |fails, as|in the queue/;

const topicOf = ({ violations }: Trace): RegExp | undefined => TOPICS.get(violations[0]?.property ?? '');

function rankerFor(trace: Trace): (sentence: Sentence) => number {
  const [topic, moves] = [topicOf(trace), hasMoves(trace.scenario)];
  return ({ weight, text }) => {
    if (topic?.test(text) || (moves && weight !== 'routine' && OUTLINE.test(text))) return LEADS;
    return ON_HARDWARE.test(text) ? (moves ? RANKS.notable : LEADS) : RANKS[weight];
  };
}

/** Picks the steps worth a line: the races and the violation, how each thread ended, then the weightiest, latest first. */
export function selectSteps(trace: Trace, essential: readonly number[], last: number, most: number): number[] {
  const { events, choices } = trace;
  const rank = rankerFor(trace);
  const rankOf = (step: number): number => Math.max(0, ...(events[step - 1]?.says ?? []).map(rank));
  const others = Array.from({ length: last }, (_, index) => last - index)
    .filter((step) => rankOf(step) > 0 && !essential.includes(step))
    .sort((a, b) => rankOf(b) - rankOf(a));
  const isOutline = (step: number): boolean => events[step - 1]?.says?.some(({ text }) => OUTLINE.test(text)) === true;
  const endings = new Map(others.toReversed().map((step) => [choices[step - 1]?.thread, step]));
  const wanted = new Set([...essential, ...endings.values(), ...others.filter(isOutline), ...others]);
  return [...wanted].slice(0, Math.max(most, essential.length)).sort((a, b) => a - b);
}

/** A step that tells nothing is shown only if it is the violation, or a side of a race. */
function silentText({ events, choices, violations }: Trace, step: number): string {
  const { kind, thread } = choices[step - 1] ?? {};
  if (kind === 'rest') return 'the cloud comes to rest, with no request left under way';
  const process = processName(events[step - 1]?.process ?? '');
  const isClaim = violations[0]?.step === step && violations[0].property === 'capacity';
  return isClaim
    ? `${process} adds ${thread} to what it counts as in use`
    : `${process} goes on with its work on ${thread}`;
}

export function stepText(trace: Trace, step: number): string {
  const says = trace.events[step - 1]?.says ?? [];
  const rank = rankerFor(trace);
  const weighty = says.filter((sentence) => rank(sentence) > 0);
  const told = (weighty.length > 0 ? weighty : says).slice(0, 3);
  return told.map(({ text }) => text).join('; ') || silentText(trace, step);
}

/** The lines beneath a step. Why it chose a host is told only for a property that rests on such choices. */
export const remarksAt = (trace: Trace, step: number): string[] => [
  ...remarksOn(trace, step),
  ...(topicOf(trace)?.source.includes(CHOICES.source) ? choiceReasons(trace, step) : []),
];
