import { columns } from '../base/layout.ts';
import { listed } from '../base/words.ts';
import type { Outcome, ServerOutcome } from '../trace/outcome.ts';

export function statusText({ status, host, fault }: ServerOutcome): string {
  return `${status}${host === null ? '' : ` on ${host}`}${fault === null ? '' : ` (${fault})`}`;
}

/** An outcome on one line. Hosts are mentioned by their vCPUs and by failed builds, which is where leaks show. */
export function outcomeLine({ servers, hosts }: Outcome): string {
  const serverText = Object.entries(servers).map(([name, server]) => `${name} ${statusText(server)}`);
  const hostText = Object.entries(hosts)
    .filter(([, { allocated, failed_builds }]) => allocated.VCPU > 0 || failed_builds > 0)
    .map(
      ([name, host]) =>
        `${name} ${host.allocated.VCPU} vCPU${host.failed_builds ? ` ${host.failed_builds} failed` : ''}`,
    );
  return `${listed(serverText, 12) || 'no servers'}  [${listed(hostText, 8) || 'hosts empty'}]`;
}

const MOST_ROWS = 40;

function capped(rows: readonly string[][], noun: string): string[] {
  const more = rows.length - 1 - MOST_ROWS;
  return [
    ...columns(rows.slice(0, MOST_ROWS + 1)),
    ...(more > 0 ? [`... and ${more} more ${noun}; --json has them all`] : []),
  ];
}

export function outcomeTables({ servers, hosts }: Outcome): string[] {
  const serverRows = Object.entries(servers).map(([name, { status, host, fault }]) => [
    name,
    status,
    host ?? '-',
    fault ?? '-',
  ]);
  const hostRows = Object.entries(hosts).map(([name, { allocated, failed_builds }]) =>
    [name, allocated.VCPU, allocated.MEMORY_MB, allocated.DISK_GB, failed_builds].map(String),
  );
  return [
    ...capped([['server', 'status', 'host', 'fault'], ...serverRows], 'servers'),
    '',
    ...capped([['host', 'VCPU', 'MEMORY_MB', 'DISK_GB', 'failed_builds'], ...hostRows], 'hosts'),
  ];
}
