import type { EventObject } from 'xstate';
import {
  all,
  ask,
  type Call,
  call,
  drive,
  type Effect,
  Procedure,
  send,
  type Timeout,
} from '../../src/kernel/effects.ts';
import type { Lock } from '../../src/kernel/roles.ts';
import type { Claim } from '../claims.ts';
import { writeNode } from '../database/hosts.ts';
import { type CloudStore, type Deployment, hostOf } from '../deployment.ts';
import type { DestroyReply, Done, Notice, Save, SaveReply, SpawnReply, UsageReply } from '../messages.ts';
import { CACHE, hypervisorAt, instanceAt, trackerAt } from '../roles.ts';

// What the handlers of a compute host share: its locks, its driver and its ways of telling others.

/** Held over a claim, an abort or an audit, database writes included. */
export const TRACKER_LOCK: Lock = { name: 'compute_resources', slots: 1 };

/** Held by a host while it starts, which is when it takes no message. */
export const STARTING: Lock = { name: 'start-up', slots: 1 };

/** The step in which a build that has sent its last message changes `failed_builds`. */
export const BUILD_END = 'end';

/** Held over a whole build attempt or a whole terminate, on this host only. */
export function instanceLock(server: string): Lock {
  return { name: `instance ${server}`, slots: 1 };
}

export function buildSlots({ settings, canReach }: Deployment): Lock {
  return { name: 'build slot', slots: canReach.buildSlots ? settings.DEFAULT.max_concurrent_builds : null };
}

/** A compute reaches the database only by calling the conductor, so each read and write can time out. */
export function viaConductor<Answer extends EventObject>(query: Call<Answer>): Call<Answer | Timeout> {
  return query;
}

export function save(server: string, change: Save): Call<SaveReply | Timeout> {
  return viaConductor(call(instanceAt(server), change));
}

export const GUEST_REMAINS = 'error, guest remains';

// The search spends `spawn_failures`. `driver_errors` stands for the failures of a real driver in a live cloud.

export function spawnGuest(host: string, guest: Claim): Call<SpawnReply> {
  return drive({
    device: hypervisorAt(host),
    channel: 'spawn',
    done: { type: 'spawn', guest },
    failures: [
      { label: 'fail', budget: 'spawn_failures', event: { type: 'spawn', guest, fails: 'cleanly' } },
      { label: 'error', budget: 'driver_errors', event: { type: 'spawn', guest, fails: 'cleanly' } },
      { label: GUEST_REMAINS, budget: 'driver_errors', event: { type: 'spawn', guest, fails: 'leavingGuest' } },
    ],
  });
}

export function destroyGuest(host: string, server: string): Call<DestroyReply> {
  return drive({
    device: hypervisorAt(host),
    channel: 'rpc',
    done: { type: 'destroy', server },
    failures: [
      { label: GUEST_REMAINS, budget: 'driver_errors', event: { type: 'destroy', server, fails: 'leavingGuest' } },
    ],
  });
}

/** Writes the usage with which the tracker has just replied to the compute node's row. */
export function publishUsage(host: string, { usage }: UsageReply): Call<Done | Timeout> {
  return viaConductor(ask(writeNode, { host, usage, audited: false }));
}

/** It looks first, so that the end of a build on a host in good standing races with no claim there. */
export const forgive = new Procedure('forgive', null, (store: CloudStore, host: string) => {
  if (store.isInWatchedState(trackerAt(host))) store.emit(send(trackerAt(host), { type: 'buildSucceeded' }));
  return undefined;
});

export function tellSchedulers(env: Deployment, host: string, notice: Notice): Effect {
  const workers = env.settings.filter_scheduler.track_instance_changes ? env.workers : [];
  return all(workers.map((worker) => send(CACHE.at(worker, host), notice)));
}

/** An audit starts from the driver's empty cells, so one that ends before it has counted leaves every CPU free. */
export function abandonAudit(env: Deployment, host: string): Effect {
  return all(hostOf(env, host).numa !== undefined && send(trackerAt(host), { type: 'emptyCells' }));
}
