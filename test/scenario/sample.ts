import { InputError } from '../../src/base/errors.ts';
import { toScenario } from '../../src/scenario/load.ts';

export const size = { vcpus: 4, memory_mb: 8192, disk_gb: 100 };
export const base = {
  hosts: [
    { name: 'h1', ...size },
    { name: 'h2', ...size },
  ],
  flavors: { small: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
  groups: { web: { policy: 'anti-affinity' } },
};
export const boot = { boot: 'a', flavor: 'small' };

export const load = (extra = {}, options = {}) => toScenario({ ...base, ...extra }, 'input', options);

export function refusal(action: () => unknown) {
  try {
    action();
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  throw new Error('The input was accepted.');
}
