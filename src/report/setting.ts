import type { Operation, Scenario, Step } from '../scenario/types.ts';
import { listed } from './words.ts';

export function operationText(operation: Operation): string {
  if (!('boot' in operation)) return Object.entries(operation).flat().join(' ');
  const { boot, count = 1, group, availability_zone: zone } = operation;
  return `boot ${boot}${count > 1 ? ` x${count}` : ''}${group ? ` in ${group}` : ''}${zone ? ` at ${zone}` : ''}`;
}

function stepText(step: Step): string {
  if (!('parallel' in step)) return operationText(step);
  return `${listed(step.parallel.map(operationText))}${step.parallel.length > 1 ? ' at once' : ''}`;
}

/** A scenario in one sentence. */
export function settingOf({ release, hosts, groups, servers, steps }: Scenario): string {
  const hostText = hosts.map(({ name, spawn = 'ok', up = true }) => {
    const defect = up ? { ok: '', fail: 'driver fails', fail_dirty: 'driver and cleanup fail' }[spawn] : 'down';
    return defect ? `${name} (${defect})` : name;
  });
  const parts = [
    `${release} with ${listed(hostText)}`,
    listed(Object.entries(groups).map(([name, { policy }]) => `${policy} group ${name}`)),
    listed(servers.map(({ name, host }) => `${name} already on ${host}`)),
    steps.slice(0, 8).map(stepText).join(', then ') + (steps.length > 8 ? ', ...' : ''),
  ];
  return parts.filter((part) => part !== '').join('; ');
}
