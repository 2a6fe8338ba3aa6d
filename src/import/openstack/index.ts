import type { TextFile } from '../../base/files.ts';
import { groupBy } from '../../base/lists.ts';
import { releaseOf } from '../../nova/releases.ts';
import type { HostEntry, ScenarioInput, ServerEntry } from '../../scenario/types.ts';
import type { CpuSets, Setup } from '../setup.ts';
import { readAggregates } from './aggregates.ts';
import { type Stocks, stocksOf } from './capacity.ts';
import { splitCardKinds } from './card-kinds.ts';
import { type Collected, collect } from './collect.ts';
import { cpuSetsByHost } from './cpus.ts';
import { type CardKind, equipmentOf, hasDevices } from './devices.ts';
import { Flavors } from './flavors.ts';
import { noteMissing, noteUnknownHardware, withKnownZones } from './gaps.ts';
import { compact, hostEntryOf, isSized } from './hosts.ts';
import { commandFor } from './kinds.ts';
import { type Fleet, type Machine, readFleet } from './machines.ts';
import { type Names, shortName } from './names.ts';
import { Notes } from './notes.ts';
import { listedCells, withNuma } from './numa.ts';
import { type Resident, readServers } from './servers.ts';
import { accountFor, sumOfNeeds, withEvidentVolumes } from './usage.ts';

export { confsIn, isOpenstackOutput } from './forms.ts';

export type Cloud = Pick<ScenarioInput, 'hosts' | 'aggregates' | 'flavors' | 'groups' | 'servers'>;

/** The client's output, as far as it can be understood without nova.conf. */
export interface Listings {
  readonly collected: Collected;
  readonly fleet: Fleet;
  readonly notes: Notes;
}

/** `isAll` says that no nova.conf comes with the files. */
export function readListings(files: readonly TextFile[], isAll: boolean): Listings {
  const notes = new Notes();
  const collected = collect(files, isAll, notes);
  const fleet = readFleet(collected, notes);
  if (files.length > 0) noteMissing(collected, notes);
  return { collected, fleet, notes };
}

/** Finds a machine by the name that a deployment tool has for it, which may differ in its domain. */
export function roleFinder({ collected, fleet }: Listings): (name: string) => { host?: string; isController: boolean } {
  const alike = groupBy(fleet.machines, ({ name }) => shortName(name));
  const schedulers = collected.service?.filter(({ binary }) => binary === 'nova-scheduler');
  const controllers = new Set(schedulers?.map(({ host }) => shortName(host)));
  return (name) => {
    const [similar, rival] = alike.get(shortName(name)) ?? [];
    const machine = fleet.byName.get(name) ?? (rival ? undefined : similar);
    return { host: machine?.name, isController: controllers.has(shortName(name)) };
  };
}

/** Among hosts of known size a made-up one would mislead, so it is left out. */
function stockedMachines(
  { machines }: Fleet,
  cpuSets: Map<Machine, CpuSets>,
  setup: Setup,
  notes: Notes,
): Map<Machine, Stocks> {
  const stocked = new Map(machines.map((machine) => [machine, stocksOf(machine, cpuSets.get(machine), setup, notes)]));
  if (![...stocked.values()].some(isSized)) return stocked;
  for (const [machine, stocks] of stocked) {
    if (isSized(stocks)) continue;
    stocked.delete(machine);
    notes.add(`no file gives the size of {}, so it was left out. ${commandFor('inventory')} gives it.`, machine.name);
  }
  return stocked;
}

interface Context {
  readonly setup: Setup;
  readonly flavors: Flavors;
  readonly cardKinds: readonly CardKind[];
  readonly names: Names;
  /** Whether the files hold a server list at all. */
  readonly listed: boolean;
  readonly zoned: ReadonlySet<Machine>;
  readonly notes: Notes;
}

/** A host, and the servers that explain its usage. */
function populated(
  machine: Machine,
  stocks: Stocks,
  residents: readonly Resident[],
  context: Context,
): { host: HostEntry; servers: ServerEntry[] } {
  const { setup, flavors, names, listed, notes } = context;
  const { hasResources } = flavors;
  const here = hasResources ? withEvidentVolumes(residents, stocks, flavors, notes) : residents;
  const needs = here.map(({ flavor, volume }) =>
    flavor === undefined ? undefined : flavors.needsOf({ flavor, volume }),
  );
  const cells = listedCells(machine) ?? 1;
  const { standIns, ...account } = accountFor(machine, stocks, { needs, listed, cells }, setup.settings.DEFAULT, notes);
  const spare = standIns.map((standIn) => flavors.sized(standIn));
  const servers = here.map(({ volume, ...resident }): ServerEntry => {
    const flavor = resident.flavor ?? spare.pop() ?? '';
    // The disk of a flavor that was made from the host's usage is local.
    return compact({ ...resident, flavor, volume: (volume && resident.flavor !== undefined) || undefined });
  });
  for (const [index, flavor] of spare.entries()) {
    servers.push({ name: names.take(`${machine.name}-usage-${index + 1}`), flavor, host: machine.name });
    notes.add(
      `no listed server explains the usage of {}, so stand-ins named HOST-usage-N hold it, which both Placement and the weighers see. ${commandFor('server')} gives the real ones.`,
      machine.name,
    );
  }
  const named = context.zoned.has(machine) ? undefined : machine.service?.zone;
  const zone = named === setup.settings.DEFAULT.default_availability_zone ? undefined : named;
  const demand = sumOfNeeds(needs, 'allocated');
  const host = hostEntryOf(machine, { ...account, stocks, demand, zone, withCpuInfo: flavors.askForCpuInfo }, notes);
  if (!hasResources) {
    if (hasDevices(machine)) {
      notes.add(
        `devices and traits are modelled only from Train on, so for ${setup.release} those of {} were left out.`,
        machine.name,
      );
    }
    return { host, servers };
  }
  const demands = servers.map((server) => flavors.demandOf(server));
  const { leaked, ...devices } = equipmentOf(machine, demands, setup.aliases ?? [], context.cardKinds, notes);
  return {
    host: compact({ ...host, leaked: leaked ? { ...host.leaked, ...leaked } : host.leaked, ...devices }),
    servers,
  };
}

/** Builds a cloud from the listings. `setup` supplies what they lack, such as reserved amounts. */
export function readCloud(
  { collected, fleet, notes }: Listings,
  setup: Setup,
): { cloud: Cloud; needsCells: boolean; warnings: string[] } {
  const cpuSets = cpuSetsByHost(fleet.machines, setup, notes);
  const stocked = stockedMachines(fleet, cpuSets, setup, notes);
  const kept = new Set(stocked.keys());
  const { aggregates, zoned } = readAggregates(collected, fleet, kept, notes);
  const flavors = new Flavors(collected, setup.release, notes);
  const cardKinds = splitCardKinds([...kept], flavors, notes);
  const { groups, residents, names } = readServers(collected, fleet, kept, flavors, notes);
  const residentsByHost = groupBy(residents, ({ host }) => host);
  const context = { setup, flavors, cardKinds, names, listed: collected.server !== undefined, zoned, notes };
  // A host without cells would take a pinned server and not pin it, so all have them or none.
  const needsCells = flavors.askForCells || [...stocked.values()].some(({ PCPU }) => PCPU);

  const built = [...stocked].map(([machine, stocks]) => {
    const plain = populated(machine, stocks, residentsByHost.get(machine.name) ?? [], context);
    const cpus = { dedicated: stocks.PCPU?.total ?? 0, cpuSets: cpuSets.get(machine) };
    return needsCells ? withNuma({ machine, ...plain, ...cpus }, flavors, setup, notes) : plain;
  });
  const hosts = built.map(({ host }) => host);
  if (releaseOf(setup.release).has.resources) noteUnknownHardware(flavors, [...kept], hosts, notes);
  if (!collected.flavor && flavors.entries.size > 0) {
    notes.add(`no flavors were given. ${commandFor('flavor')} lists them.`);
  }
  const placed = {
    hosts,
    aggregates,
    servers: built.flatMap((each) => each.servers),
    defaultZone: setup.settings.DEFAULT.default_availability_zone,
  };
  const servers = withKnownZones(collected, placed, notes);
  const cloud = { hosts, aggregates, flavors: Object.fromEntries(flavors.entries), groups, servers };
  return { cloud, needsCells, warnings: notes.warnings };
}
