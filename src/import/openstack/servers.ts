import { groupBy } from '../../base/lists.ts';
import { printable } from '../../base/printable.ts';
import type { GroupEntry } from '../../scenario/types.ts';
import type { Collected } from './collect.ts';
import type { Flavors } from './flavors.ts';
import { commandFor } from './kinds.ts';
import type { Fleet, Machine } from './machines.ts';
import { merge } from './merge.ts';
import { Names } from './names.ts';
import type { Notes } from './notes.ts';
import type { Entry } from './records.ts';

/** A server on an imported host. Its flavor is undefined until the host's usage has given it a size. */
export interface Resident {
  readonly name: string;
  readonly flavor: string | undefined;
  readonly host: string;
  readonly group: string | undefined;
  readonly project_id: string | undefined;
  readonly availability_zone: string | undefined;
  /** Undefined if the list does not show images. */
  readonly volume: boolean | undefined;
}

interface Population {
  readonly groups: Record<string, GroupEntry>;
  readonly residents: readonly Resident[];
  readonly names: Names;
}

function readGroups(collected: Collected, notes: Notes): Entry<'group'>[] {
  const names = new Names();
  return [...merge('server group', collected.group, ({ id }) => id).values()].map((group) => {
    const name = names.take(group.name, group.id);
    if (name !== group.name) notes.add('groups with a repeated or unprintable name were renamed: {}.', name);
    if (!group.members) notes.add(`the members of group {} are not listed. ${commandFor('group')} gives them.`, name);
    return { ...group, name };
  });
}

function groupEntryOf(
  { name, policy, maxPerHost }: Entry<'group'>,
  members: readonly Resident[],
  notes: Notes,
): GroupEntry {
  if (policy !== 'anti-affinity') return { policy };
  if (maxPerHost !== undefined) return maxPerHost > 1 ? { policy, max_server_per_host: maxPerHost } : { policy };
  const sharesHost = new Set(members.map(({ host }) => host)).size < members.length;
  const doubt = sharesHost
    ? ' Members share a host, so either the limit is higher or the policy is already broken.'
    : '';
  notes.add(
    `max_server_per_host is taken as 1 for group {}.${doubt} "openstack --os-compute-api-version 2.64 server group show" gives it.`,
    name,
  );
  return { policy };
}

function whyHostless({ status = '' }: Entry<'server'>): string {
  if (status === 'UNKNOWN') {
    return 'the API could not reach the cell of these servers, so their hosts are unknown and they were left out: {}.';
  }
  if (/^(ACTIVE|SHUTOFF|PAUSED|SUSPENDED)$/.test(status)) {
    return "these servers have hosts that the list does not show, and were left out: {}. Only an admin's list shows hosts.";
  }
  return 'servers without a host, such as shelved, failed or deleted ones, hold nothing and were left out: {}.';
}

export function readServers(
  collected: Collected,
  fleet: Fleet,
  kept: ReadonlySet<Machine>,
  flavors: Flavors,
  notes: Notes,
): Population {
  // Copies from different clients agree only once a host's two names are joined.
  const copies = collected.server?.map((server) => ({
    ...server,
    host: server.host && (fleet.byName.get(server.host)?.name ?? server.host),
  }));
  const servers = merge('server', copies, ({ id }) => id);
  const groups = readGroups(collected, notes);
  const groupById = new Map(groups.map((group) => [group.id, group]));
  const groupOfMember = new Map(groups.flatMap((group) => (group.members ?? []).map((id) => [id, group] as const)));
  for (const [id, { name }] of groupOfMember) {
    if (!servers.has(id))
      notes.add(
        `members of group {} are in no server list, so they were left out. ${commandFor('server')} says where they are.`,
        name,
      );
  }

  const hosts = new Set([...kept].map(({ name }) => name));
  const names = new Names();
  const residents: Resident[] = [];
  for (const server of servers.values()) {
    const label = server.name ?? server.id;
    if (server.host === null || server.status === 'DELETED') {
      notes.add(whyHostless(server), label);
      continue;
    }
    if (!hosts.has(server.host)) {
      notes.add('servers were left out because their hosts were not imported: those on {}.', server.host);
      continue;
    }
    const name = names.take(label, server.id);
    if (name !== label) notes.add('servers with a repeated or unprintable name were renamed: {}.', name);
    if (server.status !== undefined && server.status !== 'ACTIVE')
      notes.add('servers in these states hold their resources, and start as ACTIVE: {}.', server.status);
    const flavor = flavors.of(server);
    if (flavor === undefined) {
      notes.add(
        `flavor {} is deleted or not listed, so its servers share what their host's usage leaves unexplained. ${commandFor('flavor')} lists private flavors too.`,
        server.flavorName ?? server.flavorId ?? '',
      );
    }
    const hinted = groupById.get(server.group ?? '');
    const group = groupOfMember.get(server.id) ?? (hinted?.members ? undefined : hinted);
    const project = server.project ?? group?.project;
    const volume = flavors.hasResources && server.volumeBacked;
    residents.push({
      name,
      flavor,
      host: server.host,
      group: group?.name,
      project_id: project && printable(project),
      availability_zone: server.pinnedZone ?? undefined,
      volume,
    });
  }
  const members = groupBy(residents, ({ group }) => group ?? '');
  const entries = groups.map((group) => [group.name, groupEntryOf(group, members.get(group.name) ?? [], notes)]);
  return { groups: Object.fromEntries(entries), residents, names };
}
