import assert from 'node:assert/strict';
import { figure, judged, type Measure, type Row } from '../measure.ts';
import { onGraph } from '../toy/on-graph.ts';
import { onKernel } from '../toy/on-kernel.ts';
import { hasSpin, onSpin } from '../toy/on-spin.ts';
import type { Explored } from '../toy/protocol.ts';

const CLIENTS = 5;
/** `xstate/graph` keeps every snapshot and edge, so it gets a size that it can finish. */
const GRAPH_CLIENTS = 4;

const rate = ({ states, cpu }: Explored): number => states / cpu;
const describe = (explored: Explored): string => `${figure(rate(explored))} (${figure(explored.states)} states)`;

/** The kernel also stores the state before the requests are issued, and each end once more when it is at rest. */
function assertSameModel(ours: Explored, theirs: Explored): void {
  assert.deepEqual(theirs.ends, ours.ends);
  assert.equal(theirs.states + 1 + theirs.ends.length, ours.states);
}

function row(ours: Explored, rival: string, theirs: Explored | undefined, target: number): Row {
  const common = { measure: 'States/s, toy claim protocol, unreduced', ours: describe(ours) };
  if (theirs)
    return { ...common, against: `${rival}: ${describe(theirs)}`, ...judged(rate(ours) / rate(theirs), target) };
  return { ...common, against: `${rival}: not installed`, ratio: '', target: `${figure(target)}x`, verdict: 'skipped' };
}

export const states: Measure = async () => {
  const ours = await onKernel(CLIENTS);
  const spin = hasSpin() ? onSpin(CLIENTS) : undefined;
  if (spin) assertSameModel(ours, spin);
  const graph = await onGraph(GRAPH_CLIENTS);
  assertSameModel(await onKernel(GRAPH_CLIENTS), graph);
  return { rows: [row(ours, 'Spin', spin, 1 / 3), row(ours, '`xstate/graph`', graph, 50)] };
};
