import { serverCounter } from '../../nova/views.ts';
import type { Filter } from './filter.ts';

export const ServerGroupAntiAffinityFilter: Filter = {
  oncePerRequest: false,
  prepare({ group, server }, { has }) {
    if (group?.policy !== 'anti-affinity') return undefined;
    // It once went by the request's snapshot of the group's hosts, not by what the worker believes each host holds.
    if (!has.membersOnHost) return (host) => !group.hosts.includes(host.name);
    const countMembers = serverCounter(group.members);
    // A server never conflicts with itself, so that it can be resized in place.
    return (host) =>
      countMembers(host) < group.max_server_per_host || (server !== undefined && host.instances.includes(server));
  },
};

export const ServerGroupAffinityFilter: Filter = {
  oncePerRequest: false,
  prepare({ group }) {
    if (group?.policy !== 'affinity' || group.hosts.length === 0) return undefined;
    return (host) => group.hosts.includes(host.name);
  },
};

function hintFilter(hint: 'same_host' | 'different_host'): Filter {
  const wantsCompany = hint === 'same_host';
  return {
    oncePerRequest: true,
    prepare({ scheduler_hints }) {
      const servers = scheduler_hints[hint];
      if (!servers?.length) return undefined;
      const countNamed = serverCounter(servers);
      return (host) => countNamed(host) > 0 === wantsCompany;
    },
  };
}

export const SameHostFilter = hintFilter('same_host');
export const DifferentHostFilter = hintFilter('different_host');
