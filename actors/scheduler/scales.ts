import { assign } from 'xstate';
import { Resident } from '../../src/kernel/roles.ts';
import { defineActor } from '../../src/kernel/statechart.ts';
import { type Bounds, NO_BOUNDS } from '../../src/ranking/ranker.ts';
import type { Types } from '../deployment.ts';

type Widen = { readonly type: 'widen'; readonly bounds: Bounds };

export const SCALES = new Resident('scales', {
  durable: false,
  types: {} as { state: 'unused' | 'widened'; context: { readonly bounds: Bounds }; event: Widen; replies: object },
});

/** Before Victoria, weighers scale by the widest range of values that the worker has ever seen. */
export const scalesMachine = defineActor({
  role: SCALES,
  types: {} as Types<{ readonly bounds: Bounds }>,
  calls: {},
  actions: { keepBounds: assign(({ event }) => ({ bounds: event.bounds })) },
}).createMachine({
  id: 'scales',
  context: ({ input: { env } }) => ({ env, bounds: NO_BOUNDS }),
  initial: 'unused',
  states: { unused: {}, widened: {} },
  on: { widen: { target: '.widened', actions: 'keepBounds' } },
});
