import { MIGRATIONS_OF } from '../../actors/database/migrations.ts';
import { REFUSED } from '../../actors/database/updates.ts';
import type { CloudStore } from '../../actors/deployment.ts';
import { MIGRATION } from '../../actors/move-roles.ts';
import { HYPERVISOR, INSTANCE, PROVIDER, TICKET, TRACKER } from '../../actors/roles.ts';
import { PROPERTIES } from '../../properties/invariants/index.ts';
import type { Property } from '../../properties/invariants/property.ts';
import { InputError } from '../base/errors.ts';
import { unknownName } from '../base/suggest.ts';
import type { Topology } from '../nova/topology.ts';
import type { BoundProperty } from '../plugins/plugin-set.ts';
import { hasMoves } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import { outcomeOf } from './read-outcome.ts';

/** The actors that an outcome is read from. */
const VISIBLE = [INSTANCE, PROVIDER, TRACKER, TICKET];
const VISIBLE_WITH_MOVES = [...VISIBLE, HYPERVISOR, MIGRATION, MIGRATIONS_OF, REFUSED];

type Checked = Omit<Property, 'needs'>;

function asProperty({ name, when, check }: BoundProperty, hasMoves: boolean): Checked {
  const watches = hasMoves ? VISIBLE_WITH_MOVES : VISIBLE;
  const judge = (store: CloudStore): string | undefined => check(outcomeOf(store));
  if (when === 'at-rest') return { name, kind: 'invariant', atRest: judge };
  if (when === 'always') return { name, kind: 'invariant', watches, atStart: judge, changed: judge };
  const isMet = (store: CloudStore): string | undefined => (judge(store) === undefined ? 'met' : undefined);
  return { name, kind: 'invariant', isGoal: true, watches, atStart: isMet, changed: isMet };
}

type Features = Pick<Topology, 'hasMoves' | 'hasCells'>;

const appliesTo = ({ isAbout }: Checked, { hasMoves, hasCells }: Features): boolean =>
  isAbout === undefined || (isAbout === 'moves' ? hasMoves : hasCells);

/** Without what it is about, a property has no actors to read. It is left with no hooks, and nothing to act on. */
function fitted(property: Property, features: Features): Checked {
  const { name, kind, isAbout, withMoves } = property;
  if (!appliesTo(property, features)) return { name, kind, isAbout };
  return features.hasMoves ? { ...property, ...withMoves } : property;
}

/** The names of the built-in invariants that a scenario is checked for unasked, and of the further ones given. */
export function invariantsAnd(scenario: Scenario, further: readonly string[]): string[] {
  const features = { hasMoves: hasMoves(scenario), hasCells: scenario.hosts.some(({ numa }) => numa) };
  return selectProperties([], undefined, further, features).map(({ name }) => name);
}

/** Those that are named, or by default the invariants and any advisory that is expected to fail. */
export function selectProperties(
  own: readonly BoundProperty[],
  named: readonly string[] | undefined,
  expected: readonly string[],
  features: Features = { hasMoves: false, hasCells: false },
): Checked[] {
  const known = [
    ...PROPERTIES.map((each) => fitted(each, features)),
    ...own.map((each) => asProperty(each, features.hasMoves)),
  ];
  const names = known.map(({ name }) => name);
  const unknown = named?.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new InputError(unknownName('property', unknown, names));
  return known.filter((each) =>
    named
      ? named.includes(each.name)
      : (each.kind === 'invariant' && appliesTo(each, features)) || expected.includes(each.name),
  );
}
