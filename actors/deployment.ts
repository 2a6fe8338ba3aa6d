import type { EventObject } from 'xstate';
import type { Store, View } from '../src/kernel/effects.ts';
import type { BootSpec, Group, Host, Topology } from '../src/nova/topology.ts';
import type { Ranker } from '../src/ranking/ranker.ts';
import type { FitRules } from '../src/resources/fit.ts';
import type { Flow } from './flows.ts';
import type { Hooks } from './hook-calls.ts';

/** The constants that every machine can read. */
export interface Deployment extends Topology {
  readonly hasPlacement: boolean;
  readonly flow: Flow;
  readonly ranker: Ranker;
  readonly fitRules: FitRules;
  /** Those of the options, and those of which a host has a pool. */
  readonly pciAliases: ReadonlySet<string>;
  /** The scheduler's processes. */
  readonly workers: readonly string[];
  /** The servers that are on each host before the first step. */
  readonly initialServers: ReadonlyMap<string, readonly string[]>;
  /**
   * Which limits the scenario's servers could ever run into. One that they cannot is never counted against, so
   * that requests which share nothing else stay independent.
   */
  readonly canReach: { readonly quota: boolean; readonly memberQuota: boolean; readonly buildSlots: boolean };
  /**
   * Whether a delete or a fault could come between two saves of a server that is being booted. Otherwise nothing can
   * tell consecutive saves apart, and they are one step.
   */
  readonly canInterrupt: (server: string) => boolean;
  /**
   * Whether anything could act on a build's last message, and then meet the host's `failed_builds` before the build has
   * changed it. Otherwise the message and the change are one step.
   */
  readonly endsApart: (
    build: { readonly server: string; readonly attempt: number },
    message: 'notice' | 'reschedule',
  ) => boolean;
  /** The hosts that a live cloud has gained. Nobody knows of one until its service is first enabled or disabled. */
  readonly addedHosts: ReadonlySet<string>;
  /** Only a simulation lets hosts die. Otherwise no step needs to ask whether one has. */
  readonly hostsCanCrash: boolean;
  /** Whether the clean-up after a live migration can fail. Otherwise it is no step. */
  readonly cleanupCanFail: boolean;
  /** Whether a delete can find its server gone, or lose it to another. Otherwise its first read is of the host alone. */
  readonly deletesCanMiss: boolean;
  readonly hooks: Hooks;
  /** A plugin may look at the servers on a host whatever the request is. */
  readonly pluginsRankHosts: boolean;
  /** A Python class may read the counts in a host's `stats`. */
  readonly keepsTallies: boolean;
  /** Keeps these constants out of fingerprints and inspectors. */
  toJSON(): undefined;
}

export type CloudStore = Store<Deployment>;
export type CloudView = View<Deployment>;

/** The `types` of a machine: its context, and what its calls can be answered with. */
export interface Types<Context, Answers extends EventObject = never> {
  env: Deployment;
  context: { readonly env: Deployment } & Context;
  answers: Answers;
}

export const API = 'api';
export const CONDUCTOR = 'conductor';
export const DATABASE = 'database';
export const PLACEMENT = 'placement';

/** The prefix keeps a host named `api` apart from the API. */
export function computeProcess(host: string): string {
  return `compute:${host}`;
}

export const hostIn = (process: string): string => process.slice(computeProcess('').length);

export function isComputeProcess(process: string): boolean {
  return process.startsWith('compute:');
}

/** Whether a scheduler worker trusts its lists of servers from the first. */
export function startsWarm({ scheduler_cache, settings }: Topology, restarted: boolean): boolean {
  return scheduler_cache === 'warm' && !restarted && settings.filter_scheduler.track_instance_changes;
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

/** A server keeps its group for life. */
export function groupOf(topology: Topology, server: string): Group | undefined {
  return bootOf(topology, server).group;
}

export function dispatchers({ flow, workers }: Deployment): string | readonly string[] {
  return flow.dispatcher === 'conductor' ? CONDUCTOR : workers;
}
