// The symptoms that lie in cells and pins. A reader gives `undefined` for a violation that has nothing to do with them.

import { isDeepStrictEqual } from 'node:util';
import { allocationFor, claimOf, type Guest } from '../../actors/claims.ts';
import { guestsOn } from '../../actors/compute/accounting.ts';
import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { rowOf } from '../../actors/roles.ts';
import type { CellUsage } from '../nova/views.ts';
import { isPinned, pinsOf, usageOfGuests } from '../resources/cells.ts';
import { exceeds, heldFor, hostAfter, isAmong, isTrue, probe, subjectOf } from './probes.ts';
import { type Code, call, item } from './python.ts';
import { amountsIn, asksBeyondSize } from './resource-set-up.ts';
import { guests, type Moment, type Reader, type Symptom, servers } from './symptoms.ts';

const withGuests = (symptom: Symptom): Symptom => ({ ...symptom, needs: call('self.note_guests') });

const guestOf = (view: CloudView, server: string, host: string): Guest | undefined =>
  claimOf(guestsOn(view, host), server);

const guestPins = (view: CloudView, server: string, host: string): number[] =>
  pinsOf(guestOf(view, server, host)?.cells);

function claimedPins(view: CloudView, server: string, host: string): number[] {
  const row = rowOf(view, server);
  return [...guestPins(view, server, host), ...(row.host === host && !row.isGone ? pinsOf(row.cells) : [])];
}

/** An exception leaves nothing behind that is sure to last, so the test notes it as it is raised. */
function crash({ facts, message }: Moment): Symptom | undefined {
  const failure = facts.find((fact) => fact.type === 'pinningFailed');
  if (!failure || !/ crashes( with \w+ on the pinned CPUs of |$)/.test(message)) return undefined;
  return {
    assertion: 'assertIn',
    operands: [failure.error, item('self.crashes', failure.host)],
    shows: () => true,
    needs: call('self.note_crashes', [failure.inAudit ? 'update_available_resource' : '_update_usage']),
  };
}

function commonPins({ view, message }: Moment): Symptom | undefined {
  const isOfGuests = message.startsWith('the guests of ');
  const [helper, pins] = isOfGuests ? ['self.guest_pins', guestPins] : ['self.claimed_pins', claimedPins];
  // Names can hold any of the message's words, so each candidate is tried in its place.
  const isNamed = (first: string, second: string, host: string): boolean =>
    isOfGuests
      ? message.startsWith(`the guests of ${first} and ${second} are both `) && message.endsWith(` of ${host}`)
      : message.startsWith(`the row of ${second} names `) && message.endsWith(` of ${host}, which ${first} has too`);
  for (const host of view.env.hosts.keys()) {
    const holders = servers(view).filter((server) => pins(view, server, host).length > 0);
    for (const first of holders) {
      const second = holders.find((other) => isNamed(first, other, host));
      if (second === undefined) continue;
      const [own, other] = [first, second].map((server) => call(helper, [server, host])) as [Code, Code];
      return withGuests(
        isTrue({
          code: call(`${own.text}.intersection`, [other]),
          read: (now) => pins(now, first, host).some((cpu) => pins(now, second, host).includes(cpu)),
        }),
      );
    }
  }
  return undefined;
}

type CellSum = Exclude<keyof CellUsage, 'pins'>;

const CELL_SUMS: Readonly<Record<string, CellSum>> = { 'shared CPUs': 'shared', MB: 'memory_mb' };

function overfullCell(moment: Moment): Symptom | undefined {
  const [, index, place = '', unit = '', room] =
    /^the guests in cell (\d+) of (.*) take \d+ (.+) of (\d+)$/s.exec(moment.message) ?? [];
  if (index === undefined) return undefined;
  const { host } = subjectOf({ ...moment, message: place });
  const sum = CELL_SUMS[unit] ?? (unit as CellSum);
  const read = (now: CloudView): number => {
    const running = guestsOn(now, host).filter(({ isStopped }) => !isStopped);
    return usageOfGuests(hostOf(now.env, host).numa ?? [], running)[Number(index)]?.[sum] ?? 0;
  };
  const code = item(call('self.cell_usage', [host, Number(index)]).text, sum);
  return withGuests(exceeds({ code, read }, Number(room)));
}

function guestWithoutCells(moment: Moment): Symptom | undefined {
  if (!moment.message.endsWith(' has none')) return undefined;
  const host = hostAfter(moment, ', since ');
  return isAmong(
    subjectOf(moment).server,
    probe('guests', [host], (now) => guests(now, host)),
  );
}

function misfit(moment: Moment): Symptom | undefined {
  const { view, message } = moment;
  const { server, host } = subjectOf(moment);
  const guest = guestOf(view, server, host);
  if (!guest || heldFor(view, server, host).length === 0) return undefined;
  if (message.includes('its allocation there has no PCPU')) {
    const lacksPcpu = (now: CloudView): boolean =>
      isPinned(guestOf(now, server, host)?.cells) && !heldFor(now, server, host).some(({ PCPU }) => PCPU);
    return withGuests(isTrue(probe('is_pinned_without_pcpu', [server, host], lacksPcpu)));
  }
  if (!asksBeyondSize(view.env)) return undefined;
  const { name } = guest.flavor;
  const needed = amountsIn(allocationFor(view.env, host, guest).resources);
  const lacksIt = (now: CloudView): boolean =>
    guestOf(now, server, host)?.flavor.name === name &&
    !heldFor(now, server, host).some((held) => isDeepStrictEqual(amountsIn(held), needed));
  return withGuests(isTrue(probe('lacks_allocation', [server, host, name, needed], lacksIt)));
}

export const RESOURCE_SYMPTOMS: Readonly<Record<string, Reader>> = {
  'pins-exclusive': (moment) => crash(moment) ?? commonPins(moment),
  capacity: (moment) => overfullCell(moment) ?? guestWithoutCells(moment),
  'guests-accounted': misfit,
  'usage-tracked': crash,
};
