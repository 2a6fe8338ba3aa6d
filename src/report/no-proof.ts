import { counted } from '../base/words.ts';

/** Why a search that found nothing, and was not stopped, has proved nothing either. */
export function whyNoProof(exhaustive: { readonly preemptions?: number } | undefined): string {
  if (!exhaustive) return 'The search is a sample';
  if (exhaustive.preemptions === undefined) return 'The search is one shard';
  return `The search left out the orders with more than ${counted(exhaustive.preemptions, 'preemption')}`;
}
