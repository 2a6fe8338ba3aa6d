// The greatest flow through a network, by Dinic's method.

export interface Junction<Label> {
  readonly edges: Edge<Label>[];
}

export interface Edge<Label> {
  readonly to: Junction<Label>;
  /** How much more it can carry. */
  spare: number;
  readonly reverse: Edge<Label>;
  readonly label?: Label;
}

export const junction = <Label>(): Junction<Label> => ({ edges: [] });

export function connect<Label>(from: Junction<Label>, to: Junction<Label>, spare: number, label?: Label): Edge<Label> {
  const reverse = { to: from, spare: 0 } as { to: Junction<Label>; spare: number; reverse: Edge<Label> };
  reverse.reverse = { to, spare, reverse, label };
  from.edges.push(reverse.reverse);
  to.edges.push(reverse);
  return reverse.reverse;
}

/** The junctions to which more could flow from `start`, each with its distance. It does not go on from one that `stops`. */
export function reachable<Label>(
  start: Junction<Label>,
  stops = (_: Junction<Label>): boolean => false,
): Map<Junction<Label>, number> {
  const distances = new Map([[start, 0]]);
  for (const [from, distance] of distances) {
    for (const { to, spare } of stops(from) ? [] : from.edges)
      if (spare > 0 && !distances.has(to)) distances.set(to, distance + 1);
  }
  return distances;
}

/** Sends as much as can flow, and leaves each edge with what it has to spare. */
export function fill<Label>(source: Junction<Label>, sink: Junction<Label>): void {
  for (let distances = reachable(source); distances.has(sink); distances = reachable(source)) {
    const tried = new Map<Junction<Label>, number>();
    const push = (from: Junction<Label>, most: number): number => {
      if (from === sink) return most;
      for (let index = tried.get(from) ?? 0; index < from.edges.length; tried.set(from, ++index)) {
        const edge = from.edges[index] as Edge<Label>;
        const leadsOn = edge.spare > 0 && distances.get(edge.to) === (distances.get(from) as number) + 1;
        const sent = leadsOn ? push(edge.to, Math.min(most, edge.spare)) : 0;
        edge.spare -= sent;
        edge.reverse.spare += sent;
        if (sent > 0) return sent;
      }
      return 0;
    };
    while (push(source, Infinity) > 0);
  }
}
