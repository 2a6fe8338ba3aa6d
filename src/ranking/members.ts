import type { HostView } from '../nova/views.ts';

/** Returns a function that counts how many of the servers a host is believed to hold. */
export function serverCounter(servers: readonly string[]): (host: HostView) => number {
  const wanted = new Set(servers);
  return ({ instances }) => {
    let count = 0;
    for (let index = 0; index < instances.length; index++) {
      const name = instances[index] as string;
      // A server that is listed twice counts once.
      if (wanted.has(name) && instances.indexOf(name) === index) count++;
    }
    return count;
  };
}
