// The symptoms where servers move. Rows lag behind guests there, and a migration can hold an allocation.

import { isDeepStrictEqual } from 'node:util';
import { allocationFor } from '../../actors/claims.ts';
import { guestsOn, trackedOn } from '../../actors/compute/accounting.ts';
import { isOpen, type Migration, serverOfMigration } from '../../actors/copies.ts';
import { migrationsOf } from '../../actors/database/migrations.ts';
import { bootOf, type CloudView, groupOf, hostOf } from '../../actors/deployment.ts';
import { lifeOf } from '../../actors/move-roles.ts';
import { rowOf } from '../../actors/roles.ts';
import { nodeUsage } from '../resources/usage.ts';
import { differs, exceeds, heldFor, hostAfter, isAmong, isTrue, type Probe, probe, subjectOf } from './probes.ts';
import { call } from './python.ts';
import {
  consumers,
  fellowMembers,
  guests,
  hasStatus,
  hosts,
  type Moment,
  named,
  type Reader,
  type Symptom,
  servers,
} from './symptoms.ts';

const shownHost = (view: CloudView, server: string): string | null => rowOf(view, server).host;
const waitsForConfirm = (view: CloudView, server: string): boolean => rowOf(view, server).status === 'VERIFY_RESIZE';

function hostsRunning(names: readonly string[]): Probe<string[]> {
  return probe('hosts_running', names, (now) =>
    hosts(now)
      .filter((host) => ['up', 'restarting'].includes(lifeOf(now, host)))
      .flatMap((host) =>
        guestsOn(now, host).flatMap(({ server, isStopped }) => (names.includes(server) && !isStopped ? host : [])),
      ),
  );
}

function runningOn(host: string, names: readonly string[]): Probe<number> {
  const { code, read } = hostsRunning(names);
  return { code: call(`${code.text}.count`, [host]), read: (now) => read(now).filter((each) => each === host).length };
}

function hostCount(names: readonly string[]): Probe<number> {
  const { code, read } = hostsRunning(names);
  return { code: call('len', [call('set', [code])]), read: (now) => new Set(read(now)).size };
}

const unaccountedGuests = (host: string): Probe<string[]> =>
  probe('unaccounted_guests', [host], (now) =>
    guests(now, host).filter((server) => heldFor(now, server, host).length === 0),
  );

function leakedByMigrations(server: string): Probe<string[]> {
  return probe('leaked_by_migrations', [server], (now) => {
    const leaks = (host: string, { name, status, source }: Migration): boolean =>
      consumers(now, host).includes(name) && (status !== 'finished' || rowOf(now, server).isGone || source !== host);
    return hosts(now).filter((host) => migrationsOf(now, server).some((migration) => leaks(host, migration)));
  });
}

function statuses(server: string): Probe<string[]> {
  return probe('migration_statuses', [server], (now) => migrationsOf(now, server).map(({ status }) => status));
}

const NODE_FIELDS = { VCPU: 'vcpus_used', MEMORY_MB: 'memory_mb_used', DISK_GB: 'disk_gb_used' } as const;
const QUOTA_FIELDS = { cores: ['vcpus', 'vcpus'], ram: ['ram', 'memory_mb'] } as const;

function quota({ view, message, facts }: Moment): Symptom | undefined {
  const { env } = view;
  const [server] = facts.flatMap((fact) =>
    fact.type === 'activated' || fact.type === 'rowUpdated' ? fact.server : [],
  );
  if (server === undefined) return undefined;
  const isOfGroup = message.startsWith('group ');
  const peers = isOfGroup
    ? fellowMembers(view, server)
    : servers(view).filter((other) => bootOf(env, other).project_id === bootOf(env, server).project_id);
  const kind = /\d (cores|ram), but its quota is \d+$/.exec(message)?.[1] as keyof typeof QUOTA_FIELDS | undefined;
  const used = probe('quota_used', [kind ? QUOTA_FIELDS[kind][0] : 'servers', ...peers], (now) =>
    peers
      .map((peer) => rowOf(now, peer))
      .reduce((sum, { isBuilt, flavor }) => sum + Number(isBuilt) * (kind ? flavor[QUOTA_FIELDS[kind][1]] : 1), 0),
  );
  return exceeds(used, env.settings.quota[kind ?? (isOfGroup ? 'server_group_members' : 'instances')]);
}

export const MOVE_SYMPTOMS: Readonly<Record<string, Reader>> = {
  capacity(moment) {
    if (!moment.message.startsWith('the guests')) return undefined;
    const { host } = subjectOf(moment);
    const tooMany = guestsOn(moment.view, host).flatMap(({ server, isStopped }) => (isStopped ? [] : server));
    return exceeds(runningOn(host, tooMany), tooMany.length - 1);
  },
  'anti-affinity'(moment) {
    const { server, host } = subjectOf(moment);
    const most = groupOf(moment.view.env, server)?.max_server_per_host ?? 1;
    return exceeds(runningOn(host, fellowMembers(moment.view, server)), most);
  },
  affinity({ view, message }) {
    const server = named(servers(view), message.slice(message.indexOf(' is split: ')));
    return exceeds(hostCount(fellowMembers(view, server)), 1);
  },
  quota,
  'single-guest'(moment) {
    const { server } = subjectOf(moment);
    if (moment.message.endsWith(' at once')) return exceeds(hostCount([server]), 1);
    const host = hostAfter(moment, ' still has a guest on ');
    const isStray = (now: CloudView, guest: string): boolean =>
      rowOf(now, guest).status === 'SHELVED_OFFLOADED' ||
      (shownHost(now, guest) !== host && !waitsForConfirm(now, guest));
    return isAmong(
      server,
      probe('stray_guests', [host], (now) => guests(now, host).filter((guest) => isStray(now, guest))),
    );
  },
  'no-stuck-build'(moment) {
    const { server } = subjectOf(moment);
    const { status, task } = rowOf(moment.view, server);
    if (status === 'BUILD') return hasStatus(status, moment);
    if (task !== null)
      return differs<string | null>(
        null,
        probe('task', [server], (now) => rowOf(now, server).task),
      );
    const left = migrationsOf(moment.view, server).find((each) => isOpen(each.status) && each.status !== 'finished');
    const { code, read } = statuses(server);
    if (left) return isAmong(left.status, { code, read });
    return {
      assertion: 'assertNotEqual',
      operands: [call('int', [call('self.waits_for_confirm', [server])]), call(`${code.text}.count`, ['finished'])],
      shows: (now) => Number(waitsForConfirm(now, server)) !== read(now).filter((each) => each === 'finished').length,
    };
  },
  'no-leaked-allocation'(moment) {
    const { server } = subjectOf(moment);
    const host = hostAfter(moment, ' holds an allocation on ');
    const ofMigrations = leakedByMigrations(server);
    if (moment.message.includes('a migration of ')) return isAmong(host, ofMigrations);
    const leaks = (now: CloudView): string[] =>
      hosts(now).filter((each) => each !== shownHost(now, server) && consumers(now, each).includes(server));
    return isAmong(host, probe('leaked_allocations', [server], leaks));
  },
  'guests-accounted'(moment) {
    const { server, host } = subjectOf(moment);
    if (heldFor(moment.view, server, host).length === 0) return isAmong(server, unaccountedGuests(host));
    const missized = probe('missized_guests', [host], (now) =>
      guestsOn(now, host).flatMap((guest) =>
        heldFor(now, guest.server, host).some((held) =>
          isDeepStrictEqual(held, allocationFor(now.env, host, guest).resources),
        )
          ? []
          : guest.server,
      ),
    );
    return { ...isAmong(server, missized), needs: call('self.note_flavors') };
  },
  'no-stranded-capacity'(moment) {
    const { view, message } = moment;
    const { host } = subjectOf(moment);
    const holder = named(consumers(view, host), message.slice(message.indexOf(' are accounted to ')));
    if (!view.env.servers.has(holder)) return isAmong(host, leakedByMigrations(serverOfMigration(holder)));
    const idle = (now: CloudView): string[] => consumers(now, host).filter((each) => !guests(now, host).includes(each));
    return isAmong(holder, probe('allocations_without_guest', [host], idle));
  },
  'usage-tracked'(moment) {
    const { host } = subjectOf(moment);
    const [, resource, needed = '0'] = /counts -?\d+ (\w+), but (?:.* take (\d+))?/.exec(moment.message) ?? [];
    const kind = resource as keyof typeof NODE_FIELDS;
    const reserved = nodeUsage(hostOf(moment.view.env, host), [], 0, 0)[NODE_FIELDS[kind]];
    const field = kind === 'DISK_GB' ? 'local_gb_used' : NODE_FIELDS[kind];
    return {
      assertion: 'assertGreater',
      operands: [reserved + Number(needed), call('self.tracked', [host, field])],
      shows: (now) => trackedOn(now, host)[kind] < Number(needed),
    };
  },
  'guest-survives'(moment) {
    const { server } = subjectOf(moment);
    const lacksGuest = probe('lacks_guest', [server], (now) => {
      const { status, host } = rowOf(now, server);
      return (
        status !== 'DELETED' && status !== 'SHELVED_OFFLOADED' && (host === null || !guests(now, host).includes(server))
      );
    });
    return isTrue(lacksGuest);
  },
  'refusal-harmless'(moment) {
    const { server, host: source } = subjectOf(moment);
    const { state, status = '', host } = rowOf(moment.view, server);
    if (state !== 'active') return hasStatus(status, moment);
    if (host === source) return isAmong(server, unaccountedGuests(source));
    return differs<string | null>(
      source,
      probe('host_of', [server], (now) => shownHost(now, server)),
    );
  },
  'no-needless-failure'(moment) {
    if (!moment.message.startsWith('the move of ')) return hasStatus('ERROR', moment);
    const { server } = subjectOf(moment);
    return {
      assertion: 'assertIn',
      operands: ['No valid host', call('self.faults', [server])],
      shows: (now) => rowOf(now, server).fault?.name === 'NoValidHost',
    };
  },
};
