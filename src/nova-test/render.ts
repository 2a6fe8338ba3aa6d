// Writes a trace as a functional test for Nova.

import type { Deployment } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { InputError } from '../base/errors.ts';
import { printable } from '../base/printable.ts';
import { QUIRK_ROWS } from '../nova/quirks.ts';
import { releaseOf } from '../nova/releases.ts';
import { narrate } from '../report/narrate.ts';
import type { RequestEntry } from '../scenario/types.ts';
import type { Trace } from '../trace/trace.ts';
import { isTimeoutPick } from './gates.ts';
import { whyNoTest } from './limits.ts';
import { MOVE_CLASSES, MOVE_METHODS } from './move-prelude.ts';
import { CLASSES, METHODS, type Part, partsUsedBy, SET_UP } from './prelude.ts';
import { bullet, Code, call, comment, docstring, importBlock, statement, wordsOf } from './python.ts';
import type { Hold, Turn } from './rehearse.ts';
import { RESOURCE_CLASSES, RESOURCE_METHODS, RESOURCE_PROBES } from './resource-prelude.ts';
import { drawsIn } from './resource-set-up.ts';
import { request, setUp } from './set-up.ts';
import { type Staged, stage } from './stage.ts';
import { OPPOSITES } from './symptoms.ts';

const TITLE = 'A regression test, written by novarace from a trace.';
export const NOVA_TEST_SIGNATURE = new RegExp(`^"""${TITLE}\\n`);

const MOST_TOLD = 5;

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
function choicesIn({ steps, failures }: Turn, { workers }: Deployment): Code[] {
  const choices = steps.map(({ choice }) => choice);
  const picks = choices.flatMap(({ kind, what, option }) => (kind === 'pick' && what === 'host' ? (option ?? []) : []));
  return [
    ...choices.flatMap(({ kind, option = '' }) =>
      kind === 'delivery' && workers.length > 1 && workers.includes(option)
        ? new Code(`self.turns.worker = '${option}'`)
        : [],
    ),
    ...failures.map(({ of, host, server }) =>
      of === 'spawn' ? call('self.set_spawn', [host, 'fail'], { server }) : call('self.fail_cleanup', [host]),
    ),
    ...drawsIn(steps),
    ...(picks.length > 0 ? [call('self.prefer', [...new Set(picks)])] : []),
  ];
}

function holdLines({ side, function: held, server, occurrence }: Hold, variable: string | undefined): string[] {
  const callee = `${variable ? `${variable} = ` : ''}self.hold_${side}`;
  const selection = { server, occurrence: occurrence > 1 ? occurrence : undefined, ...held.fields };
  return [
    ...(variable ? [] : comment('This thread goes no further while the test runs.')),
    ...statement(call(callee, [new Code(held.owner), held.name], selection)),
  ];
}

function turnLines(turn: Turn, env: Deployment, names: ReadonlyMap<Hold, string>): string[] {
  const { action, steps } = turn;
  const told = steps.flatMap(({ choice, step }) => narrate(choice, step, env));
  if ('request' in action && action.request === null) {
    const isDrain = steps.some(({ step }) => factsOf(step).some(({ type }) => type === 'drainBegun'));
    return isDrain ? [...told.flatMap(({ text }) => bullet(text)), ''] : [];
  }
  const plain = told.filter(({ weight }) => weight !== 'routine');
  // A move has many steps, most of which only lead to the last.
  const telling =
    env.hasMoves && plain.length > MOST_TOLD
      ? plain.filter((each) => each.weight === 'notable' || each === plain.at(-1))
      : plain;
  // A hold on the way out counts calls as they come in, so it goes outside any hold on the way in.
  const holds = turn.holds.toSorted((a, b) => Number(a.side === 'after') - Number(b.side === 'after'));
  return [
    ...(telling.length > 0 ? telling : told.slice(-1)).flatMap(({ text }) => bullet(text)),
    ...choicesIn(turn, env).flatMap(statement),
    ...holds.flatMap((hold) => holdLines(hold, names.get(hold))),
    ...statement(
      'release' in action ? call(`${names.get(action.release)}.release`) : request(action.request as RequestEntry, env),
    ),
    '',
  ];
}

/** Whether two hosts take locks of one name that a thread may be held in, where one process would make them queue. */
function needsSeparateLocks({ turns, model }: Staged): boolean {
  if (model.env.hasMoves) return turns.some(({ holds }) => holds.length > 0);
  const grants = turns.flatMap(({ steps }) => steps.map(({ choice }) => choice)).filter(({ kind }) => kind === 'grant');
  const hostIn = (handler = ''): string => handler.replace(/\/(build|terminate)\(.*$/, '');
  return grants.some(
    (one) =>
      one.what.startsWith('instance ') &&
      one.to?.includes('/terminate(') &&
      grants.some((other) => other.what === one.what && hostIn(other.to) !== hostIn(one.to)),
  );
}

/** What the test's turns and its assertion need to have been set up first. */
function preparations(staged: Staged, code: readonly string[]): Code[] {
  const choices = staged.turns.flatMap(({ steps }) => steps.map(({ choice }) => choice));
  const uses = (helper: string): boolean => code.some((line) => line.trimStart().startsWith(`self.${helper}(`));
  const needed = {
    separate_locks: needsSeparateLocks(staged),
    allow_outages: uses('take_down') || uses('start_host'),
    relay_timeouts: choices.some(isTimeoutPick),
  };
  const { needs } = staged.symptom;
  return [
    ...Object.entries(needed).flatMap(([helper, isNeeded]) => (isNeeded ? call(`self.${helper}`) : [])),
    ...(needs ? [needs] : []),
  ];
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
  const [scene, test] = [setUp(model).flatMap(statement), testLines(staged)];
  const cloud = [...preparations(staged, [...scene, ...test]).flatMap(statement), ...scene];
  const [classes, methods] = [
    [...CLASSES, ...MOVE_CLASSES, ...RESOURCE_CLASSES],
    [...METHODS, ...MOVE_METHODS, ...RESOURCE_METHODS, ...RESOURCE_PROBES],
  ];
  const parts = partsUsedBy([...cloud, ...test].join('\n'), [...classes, ...methods]);
  const wanted = (among: readonly Part[]): string[] => among.filter((part) => parts.has(part)).map(({ code }) => code);
  const imports = [
    ...[...parts].flatMap((part) => part.imports ?? []),
    ...turns.flatMap(({ holds }) => holds.flatMap((hold) => hold.function.imported ?? [])),
  ];
  return [
    ...introduction(staged),
    ...importBlock(imports),
    ...wanted(classes).map((code) => (code.startsWith('\nclass') ? `\n${code}` : code)),
    '',
    '',
    `class RaceTestCase(test.TestCase):${SET_UP.code}`,
    ...wanted(methods),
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
