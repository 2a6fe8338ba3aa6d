import { serverOutcome } from '../cloud/outcome.ts';
import type { Moment } from './moment.ts';
import { stepText } from './telling.ts';

export type Condition = (moment: Moment) => boolean;

export const STATUSES = ['ACTIVE', 'ERROR', 'BUILD', 'DELETED', 'REJECTED'];

export const breaksSomething: Condition = ({ findings, step }) => findings.at(-1)?.step === step;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*/gu) ?? [];

/** `rest`, `violation`, a property, `SERVER STATUS`, or else words that a step is told in, side by side. */
export function parseCondition(text: string, start: Moment): Condition {
  const { env, properties } = start.model;
  if (text === 'rest') return ({ choice }) => choice?.kind === 'rest';
  if (text === 'violation') return breaksSomething;
  if (properties.includes(text)) return ({ findings }) => findings.some(({ property }) => property === text);
  const [, server = '', status = ''] = /^(.+?)(?: is)? (\w+)$/.exec(text) ?? [];
  if (env.servers.has(server) && STATUSES.includes(status.toUpperCase())) {
    return ({ model, world }) => serverOutcome(model.kernel.view(world), server)?.status === status.toUpperCase();
  }
  const phrase = ` ${wordsOf(text).join(' ')} `;
  return (moment) => ` ${wordsOf(stepText(moment)).join(' ')} `.includes(phrase);
}
