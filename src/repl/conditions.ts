import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import { quoted } from '../base/printable.ts';
import { serverOutcome } from '../cloud/read-outcome.ts';
import { stepText } from './format.ts';
import type { Position } from './position.ts';

export type Condition = (position: Position) => boolean;

export const STATUSES = ['ACTIVE', 'ERROR', 'BUILD', 'DELETED', 'REJECTED'];

export const breaksSomething: Condition = ({ findings, step }) => findings.at(-1)?.step === step;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*/gu) ?? [];

/** `rest`, `violation`, a property, `SERVER STATUS`, or else words that a step is told in, side by side. */
export function parseCondition(text: string, start: Position): Condition {
  const { env, properties } = start.model;
  if (text === 'rest') return ({ choice }) => choice?.kind === 'rest';
  if (text === 'violation') return breaksSomething;
  if (properties.includes(text)) return ({ findings }) => findings.some(({ property }) => property === text);
  if (PROPERTY_NAMES.includes(text)) throw new InputError(`${text} is not checked here, but "find ${text}" checks it.`);
  const [, server = '', status = ''] = /^(.+?)(?: is)? (\w+)$/.exec(text) ?? [];
  if (env.servers.has(server) && STATUSES.includes(status.toUpperCase())) {
    return ({ model, world }) => serverOutcome(model.kernel.view(world), server)?.status === status.toUpperCase();
  }
  const phrase = ` ${wordsOf(text).join(' ')} `;
  if (phrase.trim() === '') throw new InputError(`The condition ${quoted(text)} has no words to look for.`);
  return (position) => ` ${wordsOf(stepText(position)).join(' ')} `.includes(phrase);
}
