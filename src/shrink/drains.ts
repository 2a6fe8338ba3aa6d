// A drain, as the plain moves that it made in a run.

import { factsOf } from '../../actors/facts.ts';
import { drainRequests, isDrain, isParallel, stepOf, wayOf } from '../scenario/requests.ts';
import type { Batch, Drain, Phase, RequestEntry, Scenario } from '../scenario/types.ts';
import type { Entry } from '../search/record.ts';

/** Each call gives the moves of the next drain of that host that the run began, if there is one. */
function movesIn(entries: readonly Entry[]): (drain: Drain) => RequestEntry[] | undefined {
  const begun = entries.flatMap(({ step }) => factsOf(step)).filter((fact) => fact.type === 'drainBegun');
  return (drain) => {
    const index = begun.findIndex((fact) => fact.host === drain.drain && fact.how === wayOf(drain));
    const [fact] = index < 0 ? [] : begun.splice(index, 1);
    return fact && drainRequests(drain, fact.servers);
  };
}

function replacing(scenario: Scenario, replace: (drain: Drain, batch?: Batch) => (RequestEntry | Batch)[]): Scenario {
  const membersOf = (member: Phase, batch?: Batch): (RequestEntry | Batch)[] => {
    if (!isParallel(member)) return isDrain(member) ? replace(member, batch) : [member];
    if (member.parallelism === undefined) return member.parallel.flatMap((each) => membersOf(each));
    const parallel = member.parallel.flatMap((each) => membersOf(each, member)) as RequestEntry[];
    return [{ ...member, parallel }];
  };
  return { ...scenario, steps: scenario.steps.flatMap((step) => stepOf(membersOf(step))) };
}

/** For putting requests in turn, where no limit matters. A drain that the run never began goes one server at a time. */
export function withoutDrains(scenario: Scenario, entries: readonly Entry[]): Scenario {
  const movesOf = movesIn(entries);
  return replacing(scenario, (drain) => movesOf(drain) ?? [{ ...drain, parallelism: 1 }]);
}

/**
 * Keeps each limit, so that no more can overlap than before. A plain confirm does not wait for its migration, so a
 * cold drain stays as it is while a limit holds it back.
 */
export function withPlainMoves(scenario: Scenario, entries: readonly Entry[]): Scenario {
  const movesOf = movesIn(entries);
  return replacing(scenario, (drain, batch) => {
    const moves = movesOf(drain);
    const { parallelism = Infinity, how } = drain;
    if (!moves || (how === 'migrate' && (batch || parallelism < moves.length / 2))) return [drain];
    return how === 'migrate' || parallelism >= moves.length ? moves : [{ parallel: moves, parallelism }];
  });
}
