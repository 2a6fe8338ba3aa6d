// Which of the driver's calls stand for each thing that the model asks of a hypervisor.

import { type Claim, demandFor } from '../../actors/claims.ts';
import { GUEST_REMAINS } from '../../actors/compute/services.ts';
import { migrationsOf } from '../../actors/database/migrations.ts';
import { bootOf, type CloudView } from '../../actors/deployment.ts';
import type { HypervisorEvent } from '../../actors/messages.ts';
import { hypervisorAt, rowOf } from '../../actors/roles.ts';
import { guestOf } from '../../properties/invariants/guests.ts';
import type { Message, Option, Pending } from '../kernel/pending.ts';
import { narrow } from '../kernel/statechart.ts';
import type { GuestCell } from '../nova/views.ts';
import { isPinned, pinsOf } from '../resources/cells.ts';
import type { Driver, DriverTask, GuestPlace } from './driver.ts';

export interface Driving {
  readonly driver: Driver;
  /** The cloud as it is now, which changes while a call runs. */
  view(): CloudView;
  /** Makes a call, and says whether it succeeded in time. */
  attempt(call: keyof Driver, task: Task): Promise<boolean>;
}

/** Its `server` is an id. */
type Task = Omit<DriverTask, 'signal' | 'id'> & {
  readonly destination?: string;
  readonly onDestination?: GuestPlace;
};

/** The driver gets copies, since the cloud's state shares these values. */
function placeOf(numa: readonly GuestCell[] | undefined): GuestPlace {
  if (!numa) return {};
  return {
    cells: numa.map(({ cell }) => cell),
    ...(isPinned(numa) && { pins: pinsOf(numa) }),
    numa: structuredClone(numa),
  };
}

function taskFor({ env }: CloudView, host: string, guest: Claim): Task {
  const { server, flavor, cells } = guest;
  const { devices } = demandFor(env, guest);
  const { volume } = bootOf(env, server);
  return {
    server,
    host,
    flavor,
    ...placeOf(cells),
    ...(devices && { pci_devices: { ...devices } }),
    ...(volume && { volume }),
  };
}

const isBroken = (view: CloudView, host: string): boolean => view.actor(hypervisorAt(host)).value === 'broken';

/** A failed spawn is cleaned up. */
async function spawn(driving: Driving, task: Task): Promise<boolean> {
  if (await driving.attempt('spawn', task)) return true;
  await driving.attempt('destroy', task);
  return false;
}

async function startGuest(driving: Driving, task: Task, isRestart: boolean): Promise<boolean> {
  const guest = guestOf(driving.view(), task.host, task.server);
  if (isRestart && guest && !guest.isStopped) return true;
  if (isRestart && guest && driving.driver.powerOn) return driving.attempt('powerOn', task);
  // A resize on the same host replaces its guest, as does a move onto one that was left behind.
  const isInTheWay = guest && (!guest.isStopped || driving.driver.powerOff);
  return (
    (!isInTheWay || (await driving.attempt('destroy', taskFor(driving.view(), task.host, guest)))) &&
    spawn(driving, task)
  );
}

async function migrateGuest(driving: Driving, task: Task): Promise<boolean> {
  const { driver, view } = driving;
  const { server, host } = task;
  const destination = migrationsOf(view(), server).findLast(({ source }) => source === host)?.dest as string;
  // The model fails these itself.
  if (!guestOf(view(), host, server) || isBroken(view(), destination)) return true;
  const cells = rowOf(view(), server).launched?.context?.to;
  const there = taskFor(view(), destination, { server, flavor: task.flavor, cells });
  const arrival = { destination, ...(cells && { onDestination: placeOf(cells) }) };
  const moved = driver.liveMigrate
    ? await driving.attempt('liveMigrate', { ...task, ...arrival })
    : (await driving.attempt('spawn', there)) && (await driving.attempt('destroy', task));
  // A delete may have taken the guest from its source meanwhile, and then none arrives.
  if (!moved || !guestOf(view(), host, server)) await driving.attempt('destroy', there);
  return moved;
}

/** Gives the option of the pending call that says how it turned out. */
export async function callDriver(item: Pending, driving: Driving): Promise<Option> {
  const done = item.options[0] as Option;
  const failed = (guestRemains = false): Option =>
    item.options.find(
      ({ label, budget }) => budget === 'driver_errors' && (label === GUEST_REMAINS) === guestRemains,
    ) as Option;
  const { to, event } = done.message as Extract<Message, { type: 'event' }>;
  const calls = [
    'spawn',
    'destroy',
    'startGuest',
    'stopGuest',
    'removeGuest',
    'migrateGuest',
    'cleanUp',
    'checkAbsent',
  ] as const;
  const asked = narrow(event as HypervisorEvent, ...calls);
  const [view, host] = [driving.view(), to.name];
  const guest =
    'guest' in asked
      ? asked.guest
      : (guestOf(view, host, asked.server) ?? { server: asked.server, flavor: rowOf(view, asked.server).flavor });
  const { server } = guest;
  const task = taskFor(view, host, guest);
  const unless = (hasSucceeded: boolean): Option => (hasSucceeded ? done : failed());
  switch (asked.type) {
    case 'spawn':
      if (isBroken(view, host) || (await driving.attempt('spawn', task))) return done;
      return failed(!(await driving.attempt('destroy', task)));
    case 'destroy':
      return (await driving.attempt('destroy', task)) ? done : failed(true);
    case 'startGuest': {
      const isRestart = asked.fails === 'never';
      return unless((!isRestart && isBroken(view, host)) || (await startGuest(driving, task, isRestart)));
    }
    case 'stopGuest':
      if (!guestOf(view, host, server)) return done;
      return unless(await driving.attempt(driving.driver.powerOff ? 'powerOff' : 'destroy', task));
    case 'removeGuest':
      return unless(await driving.attempt('destroy', task));
    case 'migrateGuest':
      return unless(await migrateGuest(driving, task));
    case 'cleanUp':
    case 'checkAbsent':
      return done;
  }
}
