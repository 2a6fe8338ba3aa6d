import type { Effect, KernelEvent } from '../src/kernel/effects.ts';
import type { ActorInput, Store, View } from '../src/kernel/system.ts';
import type { BootSpec, Host, Topology } from '../src/nova/topology.ts';
import type { Ranker } from '../src/ranking/ranker.ts';

/** The constants that every machine can read. */
export interface Deployment extends Topology {
  readonly hasPlacement: boolean;
  readonly ranker: Ranker;
  /** The scheduler's processes. */
  readonly workers: readonly string[];
  /** The servers that are on each host before the first step. */
  readonly initialServers: ReadonlyMap<string, readonly string[]>;
  /**
   * Which limits the scenario's servers could ever run into. One that they cannot is never counted against, so
   * that requests which share nothing else stay independent.
   */
  readonly canReach: { readonly quota: boolean; readonly memberQuota: boolean; readonly buildSlots: boolean };
  /** Only a simulation lets hosts die. Otherwise no step needs to ask whether one has. */
  readonly hostsCanCrash: boolean;
  /** A plugin may look at the servers on a host whatever the request is. */
  readonly pluginsRankHosts: boolean;
  /** Keeps these constants out of fingerprints and inspectors. */
  toJSON(): undefined;
}

export type CloudStore = Store<Deployment>;
export type CloudView = View<Deployment>;

/** The `types` of a machine's `setup`. */
export interface Types<Context, Event, Order = undefined> {
  context: { readonly env: Deployment } & Context;
  events: Event | KernelEvent;
  input: ActorInput<Deployment, Order>;
  emitted: Effect;
}

export const API = 'api';
export const CONDUCTOR = 'conductor';
export const DATABASE = 'database';
export const PLACEMENT = 'placement';

/** The prefix keeps a host named `api` apart from the API. */
export function computeProcess(host: string): string {
  return `compute:${host}`;
}

export function bootOf({ servers }: Topology, name: string): BootSpec {
  const server = servers.get(name);
  if (!server) throw new Error(`unknown server "${name}"`);
  return server;
}

export function hostOf({ hosts }: Topology, name: string): Host {
  const host = hosts.get(name);
  if (!host) throw new Error(`unknown host "${name}"`);
  return host;
}

/** The servers of one request differ only in name, so the first speaks for all. */
export function specOf(topology: Topology, servers: readonly string[]): BootSpec {
  return bootOf(topology, servers[0] as string);
}
