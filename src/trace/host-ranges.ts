// A set of hosts as their places in the scenario, counted from 1, such as "1-12,15". Names would swamp a large trace.

export const HOST_RANGES = /^\d+(-\d+)?(,\d+(-\d+)?)*$/;

/** The places must be in order. */
export function rangesOf(places: readonly number[]): string {
  const ranges: [first: number, last: number][] = [];
  for (const place of places) {
    const open = ranges.at(-1);
    if (open?.[1] === place - 1) open[1] = place;
    else ranges.push([place, place]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}

export function hostsIn(ranges: string, hosts: readonly string[]): string[] {
  return ranges.split(',').flatMap((range) => {
    const [first = 1, last = first] = range.split('-').map(Number);
    return hosts.slice(first - 1, last);
  });
}
