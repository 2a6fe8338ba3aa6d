// Says what a scenario lacks for something that was not found, by searching with each thing that it might be.

import { InputError } from '../base/errors.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { isBoot, requestsOf } from '../scenario/requests.ts';
import { asWord } from './arguments.ts';
import { replayedOn } from './carry.ts';
import { changedScenario } from './change.ts';
import { isQuirkInPlay } from './config.ts';
import { freeName } from './format.ts';
import { type Goal, goalFor, wantsAnyViolation } from './goals.ts';
import { Hunt } from './hunt.ts';
import type { Position } from './position.ts';
import { afterRequest } from './requests.ts';
import { runsFrom } from './searches.ts';

/** Each remedy gets this share of the runs of the search itself. */
const SHARE_OF_RUNS = 1 / 40;

interface Remedy {
  readonly lack: string;
  readonly command: string;
  apply(position: Position): Position;
}

function changing(lack: string, verb: 'set' | 'quirk', assignment: string): Remedy {
  return {
    lack,
    command: `${verb} ${assignment}`,
    apply: (position) => replayedOn(position, changedScenario(position.model, verb, [assignment]).scenario),
  };
}

/** The requests of the running step that have not ended. Those that wait for a lock have nothing pending. */
function requestsUnderWay({ model, world }: Position): number {
  if (world.pending.length === 0) return 0;
  return Math.max(
    new Set(world.pending.map(({ thread }) => thread)).size,
    model.kernel.system.phases[world.rests - 1]?.length ?? 0,
  );
}

/** Whether anything that is still to come overlaps with something else. */
const hasRivals = (position: Position): boolean =>
  requestsUnderWay(position) > 1 ||
  position.model.scenario.steps.slice(position.world.rests).some((step) => requestsOf(step).length > 1);

/** Another boot like the last. */
function booting(position: Position): Remedy {
  const { scenario, env } = position.model;
  const [firstFlavor = ''] = env.flavors.keys();
  const { flavor = firstFlavor, group } = scenario.steps.flatMap(requestsOf).findLast(isBoot) ?? {};
  const boot = freeName(position);
  const lack = ['a request in flight', 'a second request in flight'][requestsUnderWay(position)] ?? 'one more server';
  const command = ['boot', boot, flavor, group].flatMap((word) => (word ? asWord(word) : [])).join(' ');
  return { lack, command, apply: (from) => afterRequest(from, { boot, flavor, group }) };
}

function deleting({ model: { env }, world }: Position): Remedy[] {
  const server = world.pending.find(({ thread }) => env.servers.has(thread))?.thread;
  if (server === undefined) return [];
  const apply = (from: Position): Position => afterRequest(from, { delete: server });
  return [{ lack: 'a delete', command: `delete ${asWord(server)}`, apply }];
}

/** The quirks that are off. For a violation, only those that are known to cause one of its kind. */
function quirksFor({ start: { model }, properties }: Goal): Remedy[] {
  return QUIRK_ROWS.flatMap(({ name, caught }) => {
    const causes = caught.filter(
      ({ value, breaks }) => value !== model.env.quirks[name] && properties?.includes(breaks) !== false,
    );
    const values = isQuirkInPlay(model.scenario, name) ? [...new Set(causes.map(({ value }) => value))] : [];
    return values.map((value) => changing('a quirk', 'quirk', `${name}=${value}`));
  });
}

const FAULTS = [
  ['spawn_failures', 'a driver that can fail'],
  ['timeouts', 'a call that can time out'],
  ['lost_messages', 'a message that can be lost'],
] as const;

const faultsFor = ({ model }: Position): Remedy[] =>
  FAULTS.flatMap(([name, lack]) => (model.scenario.faults[name] ? [] : changing(lack, 'set', `faults.${name}=1`)));

function isFoundWith(remedies: readonly Remedy[], now: Position, text: string | undefined): boolean {
  try {
    const goal = goalFor(
      remedies.reduce((position, { apply }) => apply(position), now),
      text,
    );
    const { ways } = new Hunt(goal).sample(Math.ceil(runsFrom(goal.start) * SHARE_OF_RUNS));
    return (ways.met ?? ways.near) !== undefined;
  } catch (error) {
    // The scenario does not allow this remedy.
    if (error instanceof InputError) return false;
    throw error;
  }
}

export function lackLines(
  goal: Goal,
  text: string | undefined,
): { readonly lines: string[]; readonly isCured: boolean } {
  const now = goal.start;
  const { env, kernel } = now.model;
  const worker = env.workers.length > 1 ? [] : [changing('a second scheduler worker', 'set', 'scheduler.workers=2')];
  const boot = env.flavors.size > 0 ? [booting(now)] : [];
  const plain = [...worker, ...(hasRivals(now) ? [] : boot)];
  // A fault can break something in nearly any scenario, which says nothing of this one.
  const others = now.world.finished
    ? []
    : [...quirksFor(goal), ...deleting(now), ...(wantsAnyViolation(text) ? [] : faultsFor(now))];
  const trials = [
    ...[...worker, ...boot].map((remedy) => [remedy]),
    ...worker.flatMap((first) => boot.map((second) => [first, second])),
    ...others.map((remedy) => [remedy]),
    ...(hasRivals(now) || !goal.properties
      ? []
      : boot.flatMap((second) => quirksFor(goal).map((first) => [first, second]))),
  ];
  const cure = kernel.system.incremental ? undefined : trials.find((remedies) => isFoundWith(remedies, now, text));
  const named = (remedies: readonly Remedy[]): string => remedies.map(({ lack }) => lack).join(' and ');
  const typed = (remedies: readonly Remedy[]): string => remedies.map(({ command }) => `"${command}"`).join(' and ');
  const guessed = plain.filter((remedy) => !cure?.includes(remedy));
  const guess = `${cure ? 'It also' : 'The scenario'} lacks ${named(guessed)}, which many races need: try ${typed(guessed)}.`;
  const lines = [
    ...(cure ? [`The scenario lacks ${named(cure)}: the search succeeds after ${typed(cure)}.`] : []),
    ...(guessed.length > 0 ? [guess] : []),
  ];
  return { lines, isCured: cure !== undefined };
}
