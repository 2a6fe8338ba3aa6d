import type { Settings } from '../../nova/options.ts';
import type { HostEntry, ScenarioInput, ServerEntry } from '../../scenario/types.ts';
import { readAggregates } from './aggregates.ts';
import { type Stocks, stocksOf } from './capacity.ts';
import { type Collected, collect } from './collect.ts';
import { Flavors } from './flavors.ts';
import type { TextFile } from './forms.ts';
import { compact, hostEntryOf, isSized } from './hosts.ts';
import { commandFor } from './kinds.ts';
import { type Fleet, type Machine, readFleet } from './machines.ts';
import { groupBy } from './names.ts';
import { Notes } from './notes.ts';
import { readServers } from './servers.ts';
import { accountFor, demandOf } from './usage.ts';

export { isOpenstackOutput } from './forms.ts';

type Cloud = Pick<ScenarioInput, 'hosts' | 'aggregates' | 'flavors' | 'groups' | 'servers'>;

function noteMissing(collected: Collected, notes: Notes): void {
  const effects = [
    ['service', 'no compute services were given, so zones come only from aggregates.'],
    ['aggregate', 'no aggregates were given, so hosts have no metadata but their zone.'],
    ['group', 'no server groups were given.'],
    ['server', 'no servers were given.'],
  ] as const;
  for (const [kind, effect] of effects) if (!collected[kind]) notes.add(`${effect} ${commandFor(kind)} lists them.`);
}

/** Among hosts of known size a made-up one would mislead, so it is left out. */
function stockedMachines({ machines }: Fleet, notes: Notes): Map<Machine, Stocks> {
  const stocked = new Map(machines.map((machine) => [machine, stocksOf(machine, notes)]));
  if (![...stocked.values()].some(isSized)) return stocked;
  for (const [machine, stocks] of stocked) {
    if (isSized(stocks)) continue;
    stocked.delete(machine);
    notes.add(`no file gives the size of {}, so it was left out. ${commandFor('inventory')} gives it.`, machine.name);
  }
  return stocked;
}

/** Builds a cloud from the `openstack` client's output. `settings` supplies the reserved amounts that it lacks. */
export function readCloud(files: readonly TextFile[], settings: Settings): { cloud: Cloud; warnings: string[] } {
  const notes = new Notes();
  const collected = collect(files, notes);
  const fleet = readFleet(collected, notes);
  noteMissing(collected, notes);
  const stocked = stockedMachines(fleet, notes);
  const kept = new Set(stocked.keys());
  const { aggregates, zoned } = readAggregates(collected, fleet, kept, notes);
  const flavors = new Flavors(collected, notes);
  const withCpuInfo = flavors.askForCpuInfo;
  const { groups, residents, names } = readServers(collected, fleet, kept, flavors, notes);
  const residentsByHost = groupBy(residents, ({ host }) => host);

  const hosts: HostEntry[] = [];
  const servers: ServerEntry[] = [];
  for (const [machine, stocks] of stocked) {
    const here = residentsByHost.get(machine.name) ?? [];
    const sizes = here.map(({ flavor }) => (flavor === undefined ? undefined : flavors.entries.get(flavor)));
    const listed = collected.server !== undefined;
    const { standIns, ...account } = accountFor(machine, stocks, { flavors: sizes, listed }, settings.DEFAULT, notes);
    const spare = standIns.map((amounts) => flavors.sized(amounts));
    for (const resident of here) servers.push(compact({ ...resident, flavor: resident.flavor ?? spare.pop() ?? '' }));
    for (const [index, flavor] of spare.entries()) {
      servers.push({ name: names.take(`${machine.name}-usage-${index + 1}`), flavor, host: machine.name });
      notes.add(
        `no listed server explains the usage of {}, so stand-ins named HOST-usage-N hold it, which both Placement and the weighers see. ${commandFor('server')} gives the real ones.`,
        machine.name,
      );
    }
    const named = zoned.has(machine) ? undefined : machine.service?.zone;
    const zone = named === settings.DEFAULT.default_availability_zone ? undefined : named;
    hosts.push(
      hostEntryOf(machine, { ...account, stocks, demand: demandOf(sizes, Math.ceil), zone, withCpuInfo }, notes),
    );
  }
  if (!collected.flavor && flavors.entries.size > 0) {
    notes.add(`no flavors were given. ${commandFor('flavor')} lists them.`);
  }
  const cloud = { hosts, aggregates, flavors: Object.fromEntries(flavors.entries), groups, servers };
  return { cloud, warnings: notes.warnings };
}
