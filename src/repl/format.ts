import { counted } from '../base/words.ts';
import { hostOutcome, serverOutcome, subjectOf } from '../cloud/read-outcome.ts';
import type { Move } from '../kernel/pending.ts';
import { RESTARTS } from '../kernel/store.ts';
import type { Violation } from '../kernel/system.ts';
import { choiceText } from '../report/choices.ts';
import { narrate } from '../report/narrate.ts';
import { hostText, serverText, unitsIn } from '../report/outcome-text.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Position } from './position.ts';

const MOST_TOLD = 40;

export function stepText({ says, choice }: Pick<Position, 'says' | 'choice'>): string {
  return says.map(({ text }) => text).join('; ') || (choice ? choiceText(choice) : '');
}

export function stepLine(position: Pick<Position, 'step' | 'says' | 'choice'>): string {
  return `${String(position.step).padStart(5)}  ${stepText(position)}`;
}

/** What a move would do, in the words that its step would be told in. */
export function moveText(position: Position, move: Move): string {
  const { kernel, env } = position.model;
  const choice = position.nameOf(move);
  const says = narrate(choice, kernel.preview(position.world, move.pending, move.option), env);
  const text = says.map((sentence) => sentence.text).join('; ');
  return text && choice.option && !choice.fault && !text.includes(choice.option)
    ? `${text} (${choice.option})`
    : text || choiceText(choice);
}

const hasMoveKeys = ({ servers, hosts }: Outcome): boolean =>
  Object.values(servers).some(({ migrations }) => migrations) || Object.values(hosts).some(({ guests }) => guests);

function withoutMoveKeys({ servers, hosts }: Outcome): Outcome {
  return {
    servers: Object.fromEntries(
      Object.entries(servers).map(([name, { flavor: _flavor, migrations: _migrations, ...server }]) => [name, server]),
    ),
    hosts: Object.fromEntries(
      Object.entries(hosts).map(([name, { allocated, failed_builds }]) => [name, { allocated, failed_builds }]),
    ),
  };
}

/** One line for each server or host that differs: its name, then its state in each. */
export function differences(before: Outcome, after: Outcome): [string, string, string][] {
  const describe = ({ servers, hosts, refused }: Outcome): Map<string, string> =>
    new Map([
      ...Object.entries(servers).map(([name, server]) => [`server ${name}`, serverText(server)] as const),
      ...Object.entries(hosts).map(([name, host]) => {
        if (host.guests) return [`host ${name}`, hostText(host)] as const;
        const { allocated, failed_builds } = host;
        const amounts = [...unitsIn(allocated), `${allocated.MEMORY_MB} MB`].join(', ');
        return [`host ${name}`, failed_builds > 0 ? `${amounts}, failed_builds ${failed_builds}` : amounts] as const;
      }),
      ...(refused ? [['refused', refused.join(', ') || 'nothing'] as const] : []),
    ]);
  // Across a first move, only what both outcomes say can be compared.
  const isAlike = hasMoveKeys(before) === hasMoveKeys(after);
  const [old, current] = [
    describe(isAlike ? before : withoutMoveKeys(before)),
    describe(isAlike ? after : withoutMoveKeys(after)),
  ];
  return [...new Set([...current.keys(), ...old.keys()])]
    .filter((name) => old.get(name) !== current.get(name))
    .sort((a, b) => Number(a.startsWith('host')) - Number(b.startsWith('host')))
    .map((name) => [name, old.get(name) ?? 'absent', current.get(name) ?? 'absent']);
}

/** Reads only the servers and hosts that the steps wrote to, as a large cloud takes long to read. */
function changesOver(steps: readonly Position[], from: Position, to: Position): [string, string, string][] {
  if (from.model.env.hasMoves !== to.model.env.hasMoves) return differences(from.outcome(), to.outcome());
  const written = new Set<string>();
  for (const { writes } of steps) {
    for (const key of writes) {
      // A restart wipes a host's memory without writing to it.
      if (key.family === RESTARTS) return differences(from.outcome(), to.outcome());
      written.add(subjectOf(key));
    }
  }
  const outcomeAt = ({ model: { kernel, env }, world }: Position): Outcome => {
    const view = kernel.view(world);
    const among = (all: ReadonlyMap<string, unknown>): string[] => {
      const names = [...written].filter((name) => all.has(name));
      return names.length > 1 ? [...all.keys()].filter((name) => written.has(name)) : names;
    };
    const servers = among(env.servers).map((name) => [name, serverOutcome(view, name)]);
    return {
      servers: Object.fromEntries(servers.filter(([, server]) => server)),
      hosts: Object.fromEntries(among(env.hosts).map((name) => [name, hostOutcome(view, name)])),
    };
  };
  return differences(outcomeAt(from), outcomeAt(to));
}

export function changeLines(changes: readonly [string, string, string][]): string[] {
  return [
    ...changes.slice(0, MOST_TOLD).map(([name, old, now]) => `${name}: ${old} -> ${now}`),
    ...(changes.length > MOST_TOLD ? [`... and ${counted(changes.length - MOST_TOLD, 'more change')}`] : []),
  ];
}

export function freeName({ model: { env } }: Position): string {
  let number = 1;
  while (env.servers.has(`vm${number}`)) number++;
  return `vm${number}`;
}

export const bootAdvice = (position: Position): string => `boot ${freeName(position)}`;

export function violationLine({ property, message }: Violation): string {
  return `${property} is violated: ${message}.`;
}

/** The steps between two moments, with routine ones folded, then what changed and what broke. */
export function progressLines(from: Position, to: Position): string[] {
  // The machines of moves may have got to the same moment in fewer steps.
  const steps = to !== from && to.step <= from.step ? [to] : to.way(from.step);
  const told = steps
    .filter((position) => position === to || position.says.some(({ weight }) => weight === 'notable'))
    .slice(-MOST_TOLD);
  const broken = to.findings.filter(({ property }) => !from.findings.some((known) => known.property === property));
  return [
    ...told.map(stepLine),
    ...(told.length < steps.length ? [`       (${counted(steps.length - told.length, 'other step')} folded)`] : []),
    ...changeLines(changesOver(steps, from, to)),
    ...broken.map(violationLine),
    ...(to.world.finished ? ['The scenario has ended.'] : []),
  ];
}
