// Writes a trace as a functional test for Nova.

import type { Deployment } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { releaseOf } from '../nova/releases.ts';
import { narrate } from '../report/narrate.ts';
import type { Trace } from '../trace/trace.ts';
import { whyNoTest } from './limits.ts';
import { CLASSES, METHODS, type Part, partsUsedBy, SET_UP } from './prelude.ts';
import { bullet, Code, call, comment, docstring, importBlock, statement, wordsOf } from './python.ts';
import type { Hold, Turn } from './rehearse.ts';
import { request, setUp } from './set-up.ts';
import { type Staged, stage } from './stage.ts';
import { OPPOSITES } from './symptoms.ts';

const TITLE = 'A regression test, written by novarace from a trace.';
export const NOVA_TEST_SIGNATURE = new RegExp(`^"""${TITLE}\\n`);

const capitalised = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

function introduction({ model: { scenario, env }, violation, causes }: Staged): string[] {
  const own = releaseOf(env.release).quirks;
  const needs = QUIRK_ROWS.filter(({ name }) => env.quirks[name] !== own[name]).map(({ name, fix, cause }) =>
    env.quirks[name] === fix
      ? `Unlike ${env.release}, the Nova under test must have a fix for this: ${cause}.`
      : `The test needs a Nova in which ${cause}, which is not so in ${env.release}.`,
  );
  return docstring(TITLE, [
    `The scenario ${scenario.name} violates the property ${violation.property}: ${violation.message}.`,
    ...causes.map(
      ({ cause, withFix }) =>
        `It happens because ${cause}. With a fix, ${withFix.charAt(0).toLowerCase()}${withFix.slice(1)}`,
    ),
    ...needs,
  ]);
}

/** A hold that is released later has a variable. */
function nameHolds(turns: readonly Turn[]): Map<Hold, string> {
  const names = new Map<Hold, string>();
  for (const hold of turns.flatMap(({ action }) => ('release' in action ? action.release : []))) {
    const stem = ['held', ...wordsOf(hold.cue.thread.slice(0, 20))].join('_').toLowerCase();
    let name = stem;
    for (let copy = 2; [...names.values()].includes(name); copy++) name = `${stem}_${copy}`;
    names.set(hold, name);
  }
  return names;
}

/** What the model left to chance in a turn. */
function choicesIn({ steps }: Turn, { workers }: Deployment): Code[] {
  const picks = steps.flatMap(({ choice }) => (choice.kind === 'pick' ? (choice.option ?? []) : []));
  return [
    ...steps.flatMap(({ choice: { kind, option = '', fault }, step }) => {
      if (kind === 'delivery' && workers.includes(option)) return new Code(`self.turns.worker = '${option}'`);
      const failure = fault && factsOf(step).find((fact) => fact.type === 'spawnFailed');
      return failure ? call('self.set_spawn', [failure.host, 'fail'], { server: failure.server }) : [];
    }),
    ...(picks.length > 0 ? [call('self.prefer', [...new Set(picks)])] : []),
  ];
}

function holdLines({ side, function: held, server, occurrence }: Hold, variable: string | undefined): string[] {
  const callee = `${variable ? `${variable} = ` : ''}self.hold_${side}`;
  const selection = { server, occurrence: occurrence > 1 ? occurrence : undefined };
  return [
    ...(variable ? [] : comment('This thread goes no further while the test runs.')),
    ...statement(call(callee, [new Code(held.owner), held.name], selection)),
  ];
}

function turnLines(turn: Turn, env: Deployment, names: ReadonlyMap<Hold, string>): string[] {
  const { action, steps } = turn;
  const told = steps.flatMap(({ choice, step }) => narrate(choice, step, env));
  const telling = told.filter(({ weight }) => weight !== 'routine');
  // A hold on the way out counts calls as they come in, so it goes outside any hold on the way in.
  const holds = turn.holds.toSorted((a, b) => Number(a.side === 'after') - Number(b.side === 'after'));
  return [
    ...(telling.length > 0 ? telling : told.slice(-1)).flatMap(({ text }) => bullet(text)),
    ...choicesIn(turn, env).flatMap(statement),
    ...holds.flatMap((hold) => holdLines(hold, names.get(hold))),
    ...statement('release' in action ? call(`${names.get(action.release)}.release`) : request(action.request, env)),
    '',
  ];
}

/** Whether a server's build on one host meets its terminate on another, where one process would make them queue. */
function needsSeparateLocks({ turns }: Staged): boolean {
  const grants = turns.flatMap(({ steps }) => steps.map(({ choice }) => choice)).filter(({ kind }) => kind === 'grant');
  const hostIn = (handler = ''): string => handler.replace(/\/(build|terminate)\(.*$/, '');
  return grants.some(
    (one) =>
      one.what.startsWith('instance ') &&
      one.to?.includes('/terminate(') &&
      grants.some((other) => other.what === one.what && hostIn(other.to) !== hostIn(one.to)),
  );
}

function testLines(staged: Staged): string[] {
  const { turns, symptom, violation } = staged;
  const { assertion, operands } = symptom;
  const names = nameHolds(turns);
  return [
    `    def test_${wordsOf(violation.property).join('_')}(self):`,
    ...turns.flatMap((turn) => turnLines(turn, staged.model.env, names)),
    ...comment(`FIXME: ${violation.message}. With the fix, turn ${assertion} into ${OPPOSITES[assertion]}.`),
    ...statement(call(`self.${assertion}`, operands)),
  ];
}

function sourceOf(staged: Staged): string {
  const { model, turns } = staged;
  const cloud = [...setUp(model), ...(needsSeparateLocks(staged) ? [call('self.separate_locks')] : [])].flatMap(
    statement,
  );
  const test = testLines(staged);
  const parts = partsUsedBy([...cloud, ...test].join('\n'));
  const wanted = (among: readonly Part[]): string[] => among.filter((part) => parts.has(part)).map(({ code }) => code);
  const imports = [
    ...[...parts].flatMap((part) => part.imports ?? []),
    ...turns.flatMap(({ holds }) => holds.flatMap((hold) => hold.function.imported ?? [])),
  ];
  return [
    ...introduction(staged),
    ...importBlock(imports),
    ...wanted(CLASSES).map((code) => (code.startsWith('\nclass') ? `\n${code}` : code)),
    '',
    '',
    `class RaceTestCase(test.TestCase):${SET_UP.code}`,
    ...wanted(METHODS),
    '',
    '',
    `class Test${wordsOf(model.scenario.name).map(capitalised).join('') || 'Race'}(RaceTestCase):`,
    '    def setUp(self):',
    '        super().setUp()',
    ...cloud,
    '',
    ...test,
    '',
  ].join('\n');
}

export function renderNovaTest(trace: Trace, origin: string): string {
  const staged = whyNoTest(trace) ?? stage(trace);
  if (typeof staged === 'string')
    throw new InputError(printable(`${origin}: this trace cannot be written as a Nova test: ${staged}.`));
  return sourceOf(staged);
}
