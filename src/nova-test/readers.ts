// Finds the symptom of a violation, in the first table that covers it.

import type { Deployment } from '../../actors/deployment.ts';
import { MOVE_SYMPTOMS } from './move-symptoms.ts';
import { RESOURCE_SYMPTOMS } from './resource-symptoms.ts';
import { type Reader, SYMPTOMS } from './symptoms.ts';

export function readerOf(property: string, { hasMoves }: Pick<Deployment, 'hasMoves'>): Reader | undefined {
  const among = (table: typeof SYMPTOMS): Reader | undefined =>
    Object.hasOwn(table, property) ? table[property] : undefined;
  const special = among(RESOURCE_SYMPTOMS);
  const general = (hasMoves && among(MOVE_SYMPTOMS)) || among(SYMPTOMS);
  return special ? (moment) => special(moment) ?? general?.(moment) : general;
}
