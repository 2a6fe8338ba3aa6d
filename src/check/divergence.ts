// How a run that follows a trace differs from the recorded one.

import { isDeepStrictEqual } from 'node:util';
import { quoted } from '../base/printable.ts';
import type { Model } from '../cloud/compile.ts';
import type { Choice } from '../kernel/choice.ts';
import { choiceText } from '../report/choices.ts';
import { isBoot, namesOf, requestsOf } from '../scenario/requests.ts';
import { resolveFaults } from '../scenario/resolve.ts';
import type { HostEntry, RequestEntry, Scenario } from '../scenario/types.ts';
import type { Trace } from '../trace/trace.ts';

/** A trace, a run that followed it, and for the index of each choice that was taken, its index in that run. */
export interface Followed {
  readonly recorded: Trace;
  readonly now: Trace;
  readonly takenAt: ReadonlyMap<number, number>;
}

export interface Difference {
  readonly step: number;
  readonly recorded: string;
  readonly now: string;
}

const sentencesOf = ({ events }: Trace, index: number): string[] => events[index]?.says?.map(({ text }) => text) ?? [];

function stepText(trace: Trace, index: number): string {
  const choice = trace.choices[index];
  return choice ? sentencesOf(trace, index).join('; ') || choiceText(choice) : 'the run has ended';
}

/** In format 1 a restarted scheduler read a host's list when it first heard of the host. Now it has the list by then. */
const RELOAD_STEPS = ['reloadHost', 'reloaded'];

/** Format 1 told these in other words. What the groups capture is the same in both. */
const REWORDED = [
  /^(the (?:API counts|conductor recounts) (?:quota|group) .*?):.*, (so .*)$/,
  /^(.*?) (?:finds room for (.*), testing|accepts (.*?) (?:after|without) testing)/,
  /^(the clean-up of the build) (?:writes the unsaved change to (.*) after all|saves (.*) again)/,
  /^(.* refuses to claim .*?):/,
  /^(.* ignores .*'s) (?:row|latest usage)/,
  /^(the scheduler reads the hosts' usage for .*?)(?::.*)?$/,
  /^(.* goes to ERROR with \w+), (?:quoting|whose message names) (.*)$/,
];

function gistOf(text: string): string {
  const match = REWORDED.map((pattern) => pattern.exec(text)).find(Boolean);
  return match ? match.slice(1).filter(Boolean).join(' ') : text;
}

/** A step that the model has gained is no difference, and may tell a part of what a recorded step told. */
export function firstDifference({ recorded, now, takenAt }: Followed): Difference | null {
  const taken = new Set(takenAt.values());
  const told = (trace: Trace, index: number): string[] =>
    recorded.format === 1 ? sentencesOf(trace, index).map(gistOf) : sentencesOf(trace, index);
  const toldByGained = new Set(now.choices.flatMap((_, index) => (taken.has(index) ? [] : told(now, index))));
  const index = recorded.choices.findIndex((choice, then) => {
    const at = takenAt.get(then);
    if (at === undefined && recorded.format === 1 && RELOAD_STEPS.includes(choice.what)) return false;
    if (at === undefined || !isDeepStrictEqual(choice, now.choices[at])) return true;
    const [before, after] = [told(recorded, then), told(now, at)];
    // Some steps that told nothing in format 1 have a sentence now.
    if (recorded.format === 1 && before.length === 0) return false;
    const stillDue = before.filter((text) => after.includes(text) || !toldByGained.has(text));
    return !isDeepStrictEqual(stillDue, after);
  });
  if (index < 0) return null;
  const at = takenAt.get(index) ?? (takenAt.get(index - 1) ?? -1) + 1;
  return { step: index + 1, recorded: stepText(recorded, index), now: stepText(now, at) };
}

/** By label, each request with its step, and the flavor and group that it names. */
function requestsIn({ steps, flavors, groups }: Scenario): Map<string, { step: number; meaning: unknown }> {
  const meaningOf = (request: RequestEntry): unknown =>
    isBoot(request)
      ? [request, flavors[request.flavor], request.group && groups[request.group]]
      : [request, 'resize' in request && flavors[request.flavor]];
  return new Map(
    steps.flatMap((phase, step) =>
      requestsOf(phase).map((request) => [namesOf(request).label, { step, meaning: meaningOf(request) }] as const),
    ),
  );
}

function lostRequest({ recorded, now, takenAt }: Followed, leading: readonly Choice[]): string | undefined {
  const [before, after] = [requestsIn(recorded.scenario), requestsIn(now.scenario)];
  let previous: Choice | undefined;
  for (const [index, choice] of leading.entries()) {
    if (choice.kind === 'rest') previous = undefined;
    if (choice.kind !== 'request') continue;
    const request = `the request ${quoted(choice.what)}`;
    const today = after.get(choice.what);
    // What a client sends need not be among the steps.
    if ((!today && before.has(choice.what)) || !takenAt.has(index)) return `${request} did not run as recorded`;
    if (!isDeepStrictEqual(today?.meaning, before.get(choice.what)?.meaning ?? today?.meaning))
      return `${request} has changed`;
    const [arrived, other] = [takenAt.get(index) as number, previous && leading.lastIndexOf(previous, index)];
    const between = other === undefined ? [] : now.choices.slice(takenAt.get(other), arrived);
    if (previous && between.some(({ kind }) => kind === 'rest'))
      return `${request} no longer comes together with ${quoted(previous.what)}`;
    previous = choice;
  }
  return undefined;
}

/** A refusal is how a quota is kept. Of any other property it shows nothing. */
export function refusedBoot({ recorded, now }: Followed): string | undefined {
  if (recorded.violations[0]?.property === 'quota') return undefined;
  const refusedIn = ({ outcome }: Trace): string[] =>
    Object.entries(outcome.servers).flatMap(([name, { status }]) =>
      status === 'REJECTED' || status === 'NOT_CREATED' ? name : [],
    );
  const before = refusedIn(recorded);
  const name = refusedIn(now).find((each) => Object.hasOwn(recorded.outcome.servers, each) && !before.includes(each));
  return name && `the API now refuses ${quoted(name)}`;
}

/** As `VERB SERVER`, the moves that the API took in the recorded run and refuses now. */
function refusedMoves({ recorded, now }: Followed): string[] {
  const before = recorded.outcome.refused ?? [];
  return (now.outcome.refused ?? []).filter((each) => !before.includes(each) && !each.startsWith('boot '));
}

/** Many a fix to Nova refuses a move that comes at a bad time. If only options have changed, a refusal shows nothing. */
function refusedMove(followed: Followed): string | undefined {
  const [{ scenario: before, violations }, { scenario: after }] = [followed.recorded, followed.now];
  const isSameNova = before.release === after.release && isDeepStrictEqual(before.quirks, after.quirks);
  const [request] = isSameNova && violations[0]?.property !== 'quota' ? refusedMoves(followed) : [];
  return request && `the API now refuses ${quoted(request)}`;
}

function lostFault({ now }: Followed, leading: readonly Choice[], { options }: Model): string | undefined {
  const budgets = Object.entries({ ...resolveFaults(now.scenario), driver_errors: options.driverErrors ?? 0 });
  const [name] = budgets.find(([each, budget]) => leading.filter(({ fault }) => fault === each).length > budget) ?? [];
  return name && `the scenario no longer allows the recorded faults of ${name}`;
}

/** Of the hosts on which the run built, and of the servers that were there or in its groups from the start. */
function lostSetting({ recorded, now }: Followed, leading: readonly Choice[]): string | undefined {
  const computesIn = (choices: readonly Choice[]): Set<string | undefined> =>
    new Set(choices.flatMap(({ to = '' }) => /^compute:(.*?)\/[a-zA-Z]+(\(.*\))?$/.exec(to)?.[1] ?? []));
  const used = computesIn(leading);
  if (used.size > 0 && computesIn(now.choices).size === 0) return 'no request reaches a host any more';
  const stateOf = ({ spawn = 'ok', up = true, disabled = false }: HostEntry): string => `${spawn} ${up} ${disabled}`;
  const states = new Map(now.scenario.hosts.map((host) => [host.name, stateOf(host)]));
  const host = recorded.scenario.hosts.find((each) => used.has(each.name) && states.get(each.name) !== stateOf(each));
  if (host) return `the host ${quoted(host.name)} ${states.has(host.name) ? 'is in another state' : 'is gone'}`;
  const residents = new Map(now.scenario.servers.map((server) => [server.name, server]));
  const server = recorded.scenario.servers.find(
    (each) => (used.has(each.host) || each.group !== undefined) && !isDeepStrictEqual(residents.get(each.name), each),
  );
  return server && `the server ${quoted(server.name)} is not there as it was`;
}

/**
 * Why a run without the recorded violation does not show that it is fixed, if there is a reason. A fix changes the
 * code or its options: the requests, faults and hosts that led to the violation have to be there still.
 */
export function whyDiverged(followed: Followed, model: Model): string | undefined {
  const { choices, violations } = followed.recorded;
  const [first] = violations;
  if (!first || first.step > choices.length) return 'the trace ends before its violation';
  if (!model.properties.includes(first.property)) return `${first.property} is not checked`;
  const leading = choices.slice(0, first.step);
  const refused = refusedMoves(followed);
  const isExcused = ({ thread }: Choice): boolean => refused.some((each) => `${thread} `.startsWith(`${each} `));
  const taken = leading.filter((choice, index) => followed.takenAt.has(index) || isExcused(choice));
  const isMostlyTaken = taken.length >= leading.length / 2;
  return (
    lostRequest(followed, leading) ??
    refusedBoot(followed) ??
    refusedMove(followed) ??
    lostFault(followed, leading, model) ??
    lostSetting(followed, leading) ??
    (isMostlyTaken ? undefined : 'most of the steps that led to the violation never came up')
  );
}
