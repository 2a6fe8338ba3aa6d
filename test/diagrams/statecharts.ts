import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from 'xstate';
import { machinesOf } from '../../actors/machines.ts';

interface Chart {
  readonly machine: AnyStateMachine;
  /** The releases in which it plays each role. */
  readonly roles: Map<string, string[]>;
}

const INTRODUCTION = `# Statecharts

The actors of [the model](model.md), drawn from their machines. This page is generated, and a test fails when it is
stale. To regenerate it, run \`npx vitest run test/actors/statecharts.test.ts --update\`.

An arrow reads \`event [guard] / actions\`. One with no event is taken at once, and guards are tried in their numbered
order. A line inside a state is an event that it handles without leaving. Other releases use the machines of one of these four.
Where releases share a chart, its guards say how they differ.
`;

const idOf = (node: AnyStateNode): string => ['s', ...node.path].join('_');
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const transitionsOf = (node: AnyStateNode): AnyTransitionDefinition[][] => [
  ...node.transitions.values(),
  node.always ?? [],
];

/** An action or guard written in place has no name of its own. */
function nameOf(implementation: unknown): string {
  if (typeof implementation === 'string') return implementation;
  return (implementation as { type?: string }).type?.replace('xstate.', '') ?? 'inline';
}

function labelOf({ eventType, guard, actions }: AnyTransitionDefinition, index: number, rivals: unknown[]): string {
  return [
    rivals.length > 1 && `(${index + 1})`,
    eventType === '*' ? 'any other' : eventType,
    guard && `[${nameOf(guard)}]`,
    actions.length > 0 && `/ ${actions.map(nameOf).join(', ')}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function innerLines(node: AnyStateNode): string[] {
  return [
    ...(node.entry.length > 0 ? [`entry / ${node.entry.map(nameOf).join(', ')}`] : []),
    ...(node.exit.length > 0 ? [`exit / ${node.exit.map(nameOf).join(', ')}`] : []),
    ...transitionsOf(node).flatMap((rivals) =>
      rivals.flatMap((transition, index) => (transition.target ? [] : labelOf(transition, index, rivals))),
    ),
  ];
}

function regionOf(parent: AnyStateNode): string[] {
  const start = parent.initial.target.filter(Boolean).map((first) => `[*] --> ${idOf(first)}`);
  const states = Object.values(parent.states).flatMap((node) => {
    const id = idOf(node);
    const inner = innerLines(node);
    if (node.type !== 'compound') {
      const box = `state "${[node.key, ...inner].join('<br/>')}" as ${id}`;
      return node.type === 'final' ? [box, `${id} --> [*]`] : [box];
    }
    // Mermaid has room for only a title on a state that holds others.
    const note = inner.length > 0 ? [`note right of ${id}: ${inner.join('<br/>')}`] : [];
    return [`state "${node.key}" as ${id} {`, ...indented(regionOf(node)), '}', ...note];
  });
  return [...states, ...start];
}

function arrowsFrom(node: AnyStateNode): string[] {
  const own = transitionsOf(node).flatMap((rivals) =>
    rivals.flatMap((transition, index) => {
      const label = labelOf(transition, index, rivals);
      return (transition.target ?? []).map((target) => `${idOf(node)} --> ${idOf(target)}${label && `: ${label}`}`);
    }),
  );
  return [...own, ...Object.values(node.states).flatMap(arrowsFrom)];
}

export function statechartOf({ root }: AnyStateMachine): string {
  const anywhere = innerLines(root);
  const hasOwnBox = anywhere.length > 0 || root.transitions.size > 0;
  const lines = [
    ...(hasOwnBox ? [`state "${['in any state', ...anywhere].join('<br/>')}" as ${idOf(root)}`] : []),
    ...regionOf(root),
    ...arrowsFrom(root),
  ];
  return ['stateDiagram-v2', ...indented(lines)].join('\n');
}

/** Each distinct drawing once, with all who are drawn by it. */
export function statecharts(): Map<string, Chart> {
  const charts = new Map<string, Chart>();
  for (const release of ['zed', 'pike', 'mitaka', 'grizzly']) {
    for (const [{ name }, machine] of machinesOf(release)) {
      const drawing = statechartOf(machine);
      const chart = charts.get(drawing) ?? { machine, roles: new Map<string, string[]>() };
      chart.roles.set(name, [...(chart.roles.get(name) ?? []), release]);
      charts.set(drawing, chart);
    }
  }
  return charts;
}

export function statechartsPage(): string {
  const sections = [...statecharts()].map(([drawing, { machine, roles }]) => {
    const parts = [...roles].map(([role, releases]) => `\`${role}\` in ${releases.join(', ')}`);
    return `## ${machine.id}\n\nPlays ${parts.join('; ')}.\n\n\`\`\`mermaid\n${drawing}\n\`\`\`\n`;
  });
  return [INTRODUCTION, ...sections].join('\n');
}
