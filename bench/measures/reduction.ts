import assert from 'node:assert/strict';
import { exhaust } from '../../src/check/exhaust.ts';
import { figure, judged, type Measure, modelOf } from '../measure.ts';

/** The unreduced search is stopped once it has stored this many times the states of the reduced one. */
const ENOUGH = 25;

export const reduction: Measure = async () => {
  const model = modelOf('anti-affinity-3-on-3');
  const reduced = await exhaust(model);
  assert(reduced.exhaustion.complete, 'the reduced search did not finish');
  const stopping = new AbortController();
  const unreduced = await exhaust(model, {
    reduce: false,
    signal: stopping.signal,
    onProgress({ done }) {
      if (done > reduced.states * ENOUGH) stopping.abort();
    },
  });
  const bound = unreduced.exhaustion.complete ? '' : 'at least ';
  const { ratio, ...verdict } = judged(unreduced.states / reduced.states, 20);
  const row = {
    measure: 'States stored, `anti-affinity-3-on-3`',
    ours: figure(reduced.states),
    against: `unreduced: ${bound}${figure(unreduced.states)}`,
    ratio: bound + ratio,
  };
  return { rows: [{ ...row, ...verdict }] };
};
