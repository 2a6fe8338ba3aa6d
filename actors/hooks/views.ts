// The arguments of a hook that runs outside a selection. They are as the database has them at that moment.

import type { HostView, RequestView } from '../../src/nova/views.ts';
import { isSeenUp } from '../database/liveness.ts';
import { DISABLED, HOST_OF, MEMBERS, NODES, SERVERS_ON } from '../database/tables.ts';
import { bootOf, type CloudView, hostOf } from '../deployment.ts';
import { excluding, including } from '../names.ts';
import { hostView, requestView } from '../views.ts';

export type Sizes = Pick<RequestView, 'flavor' | 'move'>;

export function hostNow(view: CloudView, host: string): HostView {
  const node = { usage: view.get(NODES, host), disabled: view.get(DISABLED, host), expired: !isSeenUp(view, host) };
  return hostView(hostOf(view.env, host), node, view.get(SERVERS_ON, host));
}

/** The group's hosts are those of its other members. */
export function requestNow(view: CloudView, server: string, { flavor, move }: Sizes): RequestView {
  const { forced_host, ...booted } = bootOf(view.env, server);
  const members = booted.group && view.get(MEMBERS, booted.group.name);
  const hosts = excluding(members ?? [], server).flatMap((member) => view.get(HOST_OF, member) ?? []);
  const spec = { ...booted, flavor, ...(!move && { forced_host }) };
  const request = requestView(
    view.env.release,
    server,
    spec,
    members ? { members, hosts: including([], hosts) } : null,
  );
  return move ? { ...request, move } : request;
}
