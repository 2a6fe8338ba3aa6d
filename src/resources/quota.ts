import type { Settings } from '../nova/options.ts';
import type { Flavor } from '../nova/views.ts';

export interface QuotaUsage {
  readonly instances: number;
  readonly cores: number;
  readonly ram: number;
}

export const NO_QUOTA_USAGE: QuotaUsage = { instances: 0, cores: 0, ram: 0 };

export function addServers(usage: QuotaUsage, flavor: Flavor, count: number): QuotaUsage {
  return {
    instances: usage.instances + count,
    cores: usage.cores + count * flavor.vcpus,
    ram: usage.ram + count * flavor.memory_mb,
  };
}

export function isOverLimit(amount: number, limit: number): boolean {
  return limit >= 0 && amount > limit;
}

/** How many more servers of this flavor fit. Nova takes an unlimited number of servers for no room at all. */
export function serversThatFit(usage: QuotaUsage, { vcpus, memory_mb }: Flavor, quota: Settings['quota']): number {
  const room = (resource: keyof QuotaUsage, each: number): number =>
    quota[resource] < 0 && resource !== 'instances' ? Infinity : Math.floor((quota[resource] - usage[resource]) / each);
  return Math.min(room('instances', 1), room('cores', vcpus), room('ram', memory_mb));
}

/** The first quota that this usage exceeds. */
export function exceededQuota(usage: QuotaUsage, quota: Settings['quota']): keyof QuotaUsage | undefined {
  return (['instances', 'cores', 'ram'] as const).find((resource) => isOverLimit(usage[resource], quota[resource]));
}

/** One quota as a count found it. `wanted` comes on top of `used`. */
export interface QuotaCount {
  readonly quota: keyof QuotaUsage;
  readonly used: number;
  readonly wanted: number;
  readonly limit: number;
}

/** The quota that decides a count: the first that is exceeded, or else the one that is fullest. */
export function decidingQuota(used: QuotaUsage, after: QuotaUsage, limits: Settings['quota']): QuotaCount {
  const share = (quota: keyof QuotaUsage): number => (limits[quota] < 0 ? -1 : after[quota] / (limits[quota] || 1));
  const quota =
    exceededQuota(after, limits) ??
    (['instances', 'cores', 'ram'] as const).reduce((best, each) => (share(each) > share(best) ? each : best));
  return { quota, used: used[quota], wanted: after[quota] - used[quota], limit: limits[quota] };
}
