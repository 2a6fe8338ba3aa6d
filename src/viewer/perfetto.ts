import { printable } from '../base/printable.ts';
import { choiceText } from '../report/choices.ts';
import { pinnedTwice } from '../report/hardware-text.ts';
import type { Trace } from '../trace/trace.ts';
import { type DrawnStep, sequenceOf, titleOf } from './sequence.ts';

export const PERFETTO_SIGNATURE = '{"otherData":{"generator":"novarace"},';

interface Slice {
  readonly pid: 1;
  readonly tid: number;
  readonly ts: number;
  readonly dur: number;
}

const UNTIMED_STEP_US = 1000;
const LONGEST_SLICE_US = 800;
/** The least in which a slice has a whole microsecond strictly inside it, and a gap after it. */
const LEAST_STEP_US = 3;

/** Steps take no time in the model. Here each gets a little, so that slices never overlap and arrows can attach. */
function slicesOf(steps: readonly DrawnStep[]): Slice[] {
  let last = -Infinity;
  const starts = steps.map(({ event: { timeMs } }) => {
    const wanted = timeMs === undefined ? Math.max(0, last + UNTIMED_STEP_US) : Math.round(timeMs * 1000);
    last = Math.max(wanted, last + LEAST_STEP_US);
    return last;
  });
  return steps.map(({ to }, index) => {
    const ts = starts[index] as number;
    return { pid: 1, tid: to + 1, ts, dur: Math.min(LONGEST_SLICE_US, (starts[index + 1] ?? Infinity) - ts - 1) };
  });
}

function within({ pid, tid, ts, dur }: Slice): Omit<Slice, 'dur'> {
  return { pid, tid, ts: ts + Math.floor(dur / 2) };
}

function sliceEvent({ number, choice, event, text, isLost, sentAt }: DrawnStep, slice: Slice): object {
  const { says, about, causal = false, timeMs, decisions, servers } = event;
  return {
    ph: 'X',
    ...slice,
    cat: isLost ? 'lost' : choice.kind,
    name: text,
    args: {
      step: number,
      move: choiceText(choice),
      says: says?.map((sentence) => sentence.text),
      about,
      causal,
      sentAt,
      timeMs,
      decisions,
      servers,
    },
  };
}

function flowEvents({ number, choice }: DrawnStep, sender: Slice, receiver: Slice): object[] {
  const flow = { cat: 'message', name: choice.what, id: number };
  return [
    { ph: 's', ...within(sender), ...flow },
    { ph: 'f', bp: 'e', ...within(receiver), ...flow },
  ];
}

function markerEvents({ races, violations }: DrawnStep, slice: Slice): object[] {
  const marker = { ph: 'i', ...within(slice) };
  return [
    ...races.map((race) => ({ ...marker, s: 't', cat: 'race', name: `RACE: ${race}` })),
    ...violations.map((violation) => ({ ...marker, s: 'g', cat: 'violation', name: `VIOLATION of ${violation}` })),
  ];
}

function counterEvents({ event }: DrawnStep, { pid, ts }: Slice): object[] {
  return (event.hosts ?? []).map(({ name, allocated, failed_builds, guests, tracked, ...more }) => ({
    ph: 'C',
    pid,
    ts,
    name,
    args: {
      ...allocated,
      failed_builds,
      guests: guests.length,
      ...(more.cells && {
        pinned_cpus: more.cells.flatMap(({ used }) => used.pins).length,
        cpus_pinned_twice: more.cells.flatMap(pinnedTwice).length,
      }),
      ...Object.fromEntries((more.devices ?? []).map(({ alias, used }) => [`${alias} devices`, used])),
      // Only a run with moves has these, and a counter keeps its last value unless it is set to 0.
      ...(tracked && {
        tracked_VCPU: tracked.VCPU,
        stopped_guests: more.stopped?.length ?? 0,
        migrations_holding: more.heldForMoves?.length ?? 0,
        down: Number(more.life !== undefined),
        queued_servers: more.queuedFor?.length ?? 0,
      }),
    },
  }));
}

/** The Trace Event format, with every step. */
export function renderPerfetto(trace: Trace): string {
  const { lanes, steps } = sequenceOf(trace);
  const slices = slicesOf(steps);
  const events = [
    { ph: 'M', pid: 1, name: 'process_name', args: { name: titleOf(trace) } },
    ...lanes.flatMap((name, lane) => [
      { ph: 'M', pid: 1, tid: lane + 1, name: 'thread_name', args: { name } },
      { ph: 'M', pid: 1, tid: lane + 1, name: 'thread_sort_index', args: { sort_index: lane } },
    ]),
    ...steps.flatMap((step, index) => {
      const slice = slices[index] as Slice;
      const sender = step.sentAt === undefined ? undefined : slices[step.sentAt - 1];
      return [
        sliceEvent(step, slice),
        ...(sender ? flowEvents(step, sender, slice) : []),
        ...markerEvents(step, slice),
        ...counterEvents(step, slice),
      ];
    }),
  ];
  // JSON leaves C1 controls and direction marks as they are, and `printable` spells them as JSON escapes.
  const lines = events.map((event) => printable(JSON.stringify(event)));
  return `${PERFETTO_SIGNATURE}"traceEvents":[\n${lines.join(',\n')}\n]}\n`;
}
