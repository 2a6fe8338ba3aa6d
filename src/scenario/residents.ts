// Fits the servers that are there at the start into their hosts' cells.

import { quoted } from '../base/printable.ts';
import type { BootSpec, Topology } from '../nova/topology.ts';
import type { CellUsage } from '../nova/views.ts';
import { idleCells, withGuest } from '../resources/cells.ts';
import { demandOf } from '../resources/demand.ts';
import { fitCells, fitRules } from '../resources/fit.ts';
import type { Path } from './problems.ts';

type Cloud = Pick<Topology, 'release' | 'settings' | 'quirks' | 'hosts'>;

/** Each gets the cells that a boot in the declared order would get, or failing that, any that the ratios forbid. */
export function withCells(cloud: Cloud, residents: readonly BootSpec[]): BootSpec[] {
  const rules = { ...fitRules(cloud), settlesEarly: false, confusesCells: false };
  const usage = new Map<string, readonly CellUsage[]>();
  return residents.map((server) => {
    const host = cloud.hosts.get(server.initial_host ?? '');
    const wanted = host?.numa && demandOf(cloud.release, server).cells;
    if (!host?.numa || !wanted) return server;
    const used = usage.get(host.name) ?? idleCells(host.numa);
    const cells = fitCells(host.numa, used, wanted, host, rules) ?? fitCells(host.numa, used, wanted, null, rules);
    if (!cells) return server;
    usage.set(host.name, withGuest(used, cells, 1));
    return { ...server, initial_cells: cells };
  });
}

/** The residents that need cells and found none. Where no host has cells, they simply run without. */
export function* misfitsOf({ release, servers, hosts, hasCells }: Topology): Generator<readonly [Path, string]> {
  for (const [index, server] of [...servers.values()].entries()) {
    const host = hosts.get(server.initial_host ?? '');
    if (!hasCells || !host || server.initial_cells || !demandOf(release, server).cells) continue;
    const cause = host.numa ? 'beside the servers that are listed before it' : 'because that has no numa';
    yield [
      ['servers', index, 'host'],
      `${quoted(server.name)} does not fit the cells of ${quoted(host.name)} ${cause}.`,
    ];
  }
}
