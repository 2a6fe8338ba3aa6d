import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { listed } from '../base/words.ts';
import { serverOutcome } from '../cloud/read-outcome.ts';
import { type Move, processOf } from '../kernel/pending.ts';
import type { World } from '../kernel/world.ts';
import { isProcessOf } from './actors.ts';
import { bootAdvice, stepText } from './format.ts';
import { Phrase, statusIn } from './phrase.ts';
import type { Condition, Position } from './position.ts';

/** What is kept from going on. A server or request makes no progress anywhere; a host or service takes no step. */
export class Holds {
  names: readonly string[] = [];

  add(names: readonly string[]): void {
    this.names = [...new Set([...this.names, ...names])];
  }

  remove(names: readonly string[]): void {
    this.names = this.names.filter((name) => !names.includes(name));
  }

  blocks({ pending, option }: Move): boolean {
    const process = option.message ? processOf(option.message) : '';
    return this.names.some((actor) => pending.thread === actor || isProcessOf(actor, process));
  }

  summary(): string {
    return this.names.length > 0 ? `Held: ${listed(this.names)}.` : 'Nothing is held.';
  }
}

export const breaksSomething = ({ findings, step }: Position): boolean => findings.at(-1)?.step === step;

/** `rest`, `violation`, a property, `SERVER STATUS`, or else words that a step is told in, side by side. */
function parseCondition(text: string, start: Position): Condition {
  const { env, properties } = start.model;
  if (text === 'rest') return ({ choice }) => choice?.kind === 'rest';
  if (text === 'violation') return breaksSomething;
  if (properties.includes(text)) return ({ findings }) => findings.some(({ property }) => property === text);
  if (PROPERTY_NAMES.includes(text)) throw new InputError(`${text} is not checked here, but "find ${text}" checks it.`);
  const { server, status } = statusIn(text, env) ?? {};
  if (server) return ({ model }, world) => serverOutcome(model.kernel.view(world), server)?.status === status;
  const phrase = new Phrase(text, env);
  return (position) => phrase.isIn(stepText(position));
}

export function ended(position: Position): InputError {
  return new InputError(`The scenario has ended. Go "back", or make a request such as "${bootAdvice(position)}".`);
}

/** The move that `pending` lists under this number. */
export function item(position: Position, number: number): Move {
  const moves = position.moves();
  if (moves.length === 0) throw ended(position);
  const move = moves[number - 1];
  if (!move) throw new InputError(`There is no item ${number}; "pending" lists 1 to ${moves.length}.`);
  return move;
}

/** The oldest move that is no fault and not held, of one thread or of any. */
export function nextMove({ model }: Position, world: World, holds: Holds, thread?: string): Move | undefined {
  for (const pending of model.kernel.due(world)) {
    if (thread !== undefined && pending.thread !== thread) continue;
    for (const option of pending.options.slice(0, pending.ordinary)) {
      if (!holds.blocks({ pending, option })) return { pending, option };
    }
  }
  return undefined;
}

/** Takes at least one step, and goes on until the condition is met or nothing is free to go. */
export function drive(start: Position, holds: Holds, isMet: Condition): Position {
  const position = start.following({ next: (world) => nextMove(start, world, holds) }, isMet);
  if (position !== start) return position;
  throw start.world.finished ? ended(start) : new InputError(`All that is pending is held. ${holds.summary()}`);
}

export function driveUntil(start: Position, holds: Holds, condition: string): Position {
  const isMet = parseCondition(condition, start);
  const end = drive(start, holds, isMet);
  if (isMet(end, end.world)) return end;
  const limit = end.world.finished ? 'the scenario ends' : 'only held items are left';
  throw new InputError(`${quoted(condition)} does not come up before ${limit}, so nothing was done.`);
}
