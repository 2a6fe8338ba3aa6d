import { type CloudFact, factsOf } from '../../actors/facts.ts';
import type { Choice } from '../kernel/choice.ts';
import { decisiveRaces, type Race } from '../search/races.ts';
import type { Entry } from '../search/record.ts';
import type { Work } from '../search/work.ts';
import type { Diagnosis, OtherRace } from '../trace/trace.ts';
import { type Cause, causeOf } from './cause.ts';
import { optionsThatMatter } from './dependence.ts';
import { type Cure, type Experiments, OVERLAP } from './experiments.ts';
import { ownersOf } from './turns.ts';

const WRITES: readonly CloudFact['type'][] = [
  'rowUpdated',
  'migrationSaved',
  'migrationCreated',
  'faultRecorded',
  'hostTried',
];

/** These conflict with every other request for their host or server, whatever it is that matters. */
const BOOKKEEPING: readonly CloudFact['type'][] = ['nodeWritten', 'moveRequested', 'moveAccepted'];

/** Pairs of steps that decide the violation, of requests that are under way at the same time. */
function* racesIn({ model, run, finding }: Experiments): Work<Race[]> {
  const owners = ownersOf(model.scenario, run.entries);
  // Every build ends with a notice to the schedulers, and one that comes after the violation explains nothing.
  const isLateNotice = (index: number): boolean =>
    index >= finding.step && factsOf((run.entries[index] as Entry).step).every(({ type }) => type === 'cacheUpdated');
  const overlap = ({ first, second }: Race): boolean =>
    !isLateNotice(second) && owners.indexOf(owners[second] as string) < owners.lastIndexOf(owners[first] as string);
  const { kernel, env } = model;
  const tellsAnything = ({ step }: Entry): boolean => step.facts.length > 0;
  const isRead = ({ step }: Entry): boolean => !factsOf(step).some(({ type }) => WRITES.includes(type));
  const plainly = (): Work<Race[]> => decisiveRaces(kernel, run.entries, finding, tellsAnything, overlap, { isRead });
  if (!env.hasMoves && (!env.hasPlacement || env.hasCells)) return yield* plainly();
  // Every claim publishes its host's usage. Holding the scheduler's read of that back puts off a whole request, which
  // cures much and, where Placement guards the room, explains little.
  const idle = env.hasMoves && !env.hasCells ? [...BOOKKEEPING, 'nodesRead'] : BOOKKEEPING;
  const tellsMore = ({ step }: Entry): boolean => factsOf(step).some(({ type }) => !idle.includes(type));
  const options = { isRead, withPassingStates: env.hasMoves };
  const races = yield* decisiveRaces(kernel, run.entries, finding, tellsMore, overlap, options);
  return races.length > 0 ? races : yield* plainly();
}

/** Whether some request or fault takes a step while another is under way. */
function interleaves({ model, run }: Experiments): boolean {
  // Two requests that are written alike have one thread.
  const arrivals = run.entries.flatMap(({ choice }) => (['request', 'rest'].includes(choice.kind) ? choice : []));
  const comesTwice = ({ kind, thread }: Choice, index: number): boolean => {
    const earlier = arrivals.slice(0, index);
    const together = earlier.slice(earlier.findLastIndex((each) => each.kind === 'rest') + 1);
    return kind === 'request' && together.some((each) => each.thread === thread && each.what === arrivals[index]?.what);
  };
  if (arrivals.some(comesTwice)) return true;
  const owners = ownersOf(model.scenario, run.entries).filter((_, index) => run.entries[index]?.choice.kind !== 'rest');
  return owners.filter((owner, index) => owner !== owners[index - 1]).length > new Set(owners).size;
}

/** A fix that cures this run may leave another, which a replay with that fix would then find. */
function* otherRacesOf(run: Experiments, fixes: readonly (readonly Cure[])[]): Work<OtherRace[]> {
  const races: OtherRace[] = [];
  for (const fix of fixes) {
    const other = yield* run.despite(fix);
    if (other) races.push({ despite: fix.map(({ setting }) => setting), cure: yield* other.firstCure() });
  }
  return races;
}

/** Of several cures of a move, those are left out that only shift its steps, unless all do. */
function* realCures(run: Experiments): Work<Cure[]> {
  const cures = yield* run.cures();
  if (cures.length < 2 || !run.model.env.hasMoves) return cures;
  const real: Cure[] = [];
  for (const cure of cures) if (!(yield* run.onlyShifts(cure))) real.push(cure);
  return real.length > 0 ? real : cures;
}

/** What it says of requests in turn is of the scenario in which `known` was found: by default the run's own. */
export function* diagnose(run: Experiments, known?: Cause): Work<Diagnosis | undefined> {
  if (!run.isShort) return undefined;
  const { asListed, inAnotherOrder } = known ?? (yield* causeOf(run));
  const overlap = yield* run.overlap();
  const races = overlap === OVERLAP.idle ? [] : yield* racesIn(run);
  const failsInTurn = overlap !== OVERLAP.needed && races.length === 0;
  // Requests in turn also have a rest between them, which alone can matter to a property that is judged at rest.
  const needsOverlap = !failsInTurn && (races.length > 0 || interleaves(run));
  const cures = yield* realCures(run);
  const jointCure = cures.length === 0 && run.model.env.hasMoves ? yield* run.jointCure() : [];
  const otherRaces = yield* otherRacesOf(run, jointCure.length > 0 ? [jointCure] : cures.map((cure) => [cure]));
  const turningPoints = run.model.env.hasMoves ? yield* run.turningPoints([...cures, ...jointCure]) : [];
  const dependsOn = yield* optionsThatMatter(run);
  return {
    needsRace: !asListed.choices,
    needsOverlap,
    ...(!asListed.choices && {
      inTurn: { complete: asListed.complete, runs: asListed.runs + 1, otherOrder: inAnotherOrder ?? failsInTurn },
    }),
    // The one nearest the violation is the one to tell. Earlier ones only set the scene.
    races: races
      .slice(0, 1)
      .map(({ first, second, staleRead }) => ({ first: first + 1, second: second + 1, staleRead })),
    cures,
    ...(jointCure.length > 0 && { jointCure }),
    ...(dependsOn.length > 0 && { dependsOn }),
    ...(otherRaces.length > 0 && { otherRaces }),
    ...(turningPoints.length > 0 && { turningPoints }),
  };
}
