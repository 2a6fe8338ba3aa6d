import { groupBy } from '../../base/lists.ts';
import { printable, quoted } from '../../base/printable.ts';
import type { Collected } from './collect.ts';
import { commandFor } from './kinds.ts';
import { merge } from './merge.ts';
import { Names, shortName } from './names.ts';
import { type ComputeNode, readNodes } from './nodes.ts';
import type { Notes } from './notes.ts';
import type { Entry } from './records.ts';
import { at, errorAt } from './sheet.ts';

/** What the files say of one host. */
export interface Machine {
  readonly name: string;
  readonly node?: ComputeNode;
  readonly service?: Entry<'service'>;
}

export interface Fleet {
  readonly machines: readonly Machine[];
  /** Finds a host by either of its names. */
  readonly byName: ReadonlyMap<string, Machine>;
}

/** Pairs each node with its service host: as the hypervisor states it, or by the same name up to the domain. */
function serviceHostsOf(nodes: readonly ComputeNode[], hosts: ReadonlySet<string>): Map<ComputeNode, string> {
  const paired = new Map<ComputeNode, string>();
  for (const node of nodes) {
    const host = node.hypervisor?.serviceHost ?? (hosts.has(node.name) ? node.name : undefined);
    if (host !== undefined) paired.set(node, host);
  }
  const taken = new Set(paired.values());
  const free = groupBy(
    [...hosts].filter((host) => !taken.has(host)),
    shortName,
  );
  const unpaired = groupBy(
    nodes.filter((node) => !paired.has(node)),
    ({ name }) => shortName(name),
  );
  for (const [short, [node, ...rivals]] of unpaired) {
    const [host, ...others] = free.get(short) ?? [];
    if (!node || host === undefined) continue;
    if (rivals.length + others.length > 0) {
      throw errorAt(
        node.place,
        `cannot tell whether hypervisor ${quoted(node.name)} is host ${quoted(host)}, because ` +
          `${quoted(rivals[0]?.name ?? others[0] ?? '')} starts alike. Add "openstack hypervisor show" for each.`,
      );
    }
    paired.set(node, host);
  }
  return paired;
}

function checkStatesAgree({ name, node, service }: Machine): void {
  for (const field of ['state', 'status'] as const) {
    const [here, there] = [node?.hypervisor?.[field], service?.[field]];
    if (!node || !service || !here || !there || here === there) continue;
    throw errorAt(
      service.place,
      `host ${quoted(name)} is ${there} here, but ${here} at ${at(node.place)}. Collect both again.`,
    );
  }
}

export function readFleet(collected: Collected, notes: Notes): Fleet {
  const computes = collected.service?.filter(({ binary }) => binary === 'nova-compute');
  const services = merge('compute service', computes, ({ host }) => host);
  const nodes = readNodes(collected, notes);
  const nodeNames = new Set(nodes.map(({ name }) => name));
  const inAggregates = (collected.aggregate ?? []).flatMap(({ hosts }) => hosts ?? []);
  // A server list gives either name of a host, depending on the client.
  const ofServers = (collected.server ?? []).flatMap(({ host }) => (host === null || nodeNames.has(host) ? [] : host));
  const hosts = new Set(services.size > 0 ? services.keys() : [...inAggregates, ...ofServers]);
  const paired = serviceHostsOf(nodes, hosts);

  const names = new Names();
  const machines: Machine[] = [];
  const byName = new Map<string, Machine>();
  const add = (name: string, host: string, node?: ComputeNode): void => {
    const machine = { name: names.take(name), node, service: services.get(host) };
    checkStatesAgree(machine);
    machines.push(machine);
    for (const alias of [node?.name ?? host, host]) if (!byName.has(alias)) byName.set(alias, machine);
  };
  for (const [host, same] of groupBy(nodes, (node) => paired.get(node) ?? node.name)) {
    if (same.length > 1) {
      notes.add('each node of {} became a host of its own, though Nova applies group policies to the service.', host);
    }
    for (const node of same) add(same.length > 1 ? node.name : host, host, node);
  }
  const byShortName = (): Map<string, Machine[]> => groupBy(machines, ({ name }) => shortName(name));
  const seen = new Set<string>();
  for (const host of services.size > 0 || nodes.length === 0 ? hosts : []) {
    // Without services, the two names of one host may both have been mentioned.
    if (byName.has(host) || (services.size === 0 && seen.has(shortName(host)))) continue;
    seen.add(shortName(host));
    add(host, host);
  }
  const alike = byShortName();
  for (const host of [...inAggregates, ...ofServers]) {
    const [machine, rival] = byName.has(host) ? [] : (alike.get(shortName(host)) ?? []);
    if (machine && !rival && (!machine.node || !host.includes('.'))) byName.set(host, machine);
  }
  for (const { name, node, service } of machines) {
    if (service || !node || printable(node.name) !== name || paired.has(node)) continue;
    notes.add(
      `no service host was found for {}, so the hypervisor's name is used. ${commandFor('service')} or "openstack hypervisor show" gives it.`,
      name,
    );
  }
  return { machines, byName };
}
