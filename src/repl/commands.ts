import { PROPERTY_NAMES } from '../../properties/index.ts';
import { columns } from '../report/words.ts';
import { InputError } from '../scenario/errors.ts';
import { quoted } from '../scenario/printable.ts';
import { unknownName } from '../scenario/report.ts';
import { didYouMean } from '../scenario/suggest.ts';
import { STATUSES } from './conditions.ts';
import { actorNames, holdableNames } from './holds.ts';
import type { Session } from './session.ts';

type Suggest = (session: Session) => readonly string[];

interface Command {
  /** Its arguments. One in brackets is optional, and one that ends in `...` takes any number of words. */
  readonly usage: string;
  readonly help: string;
  run(session: Session, ...args: string[]): string;
  /** What its arguments can be, for tab completion. */
  readonly suggest?: Suggest | 'files';
}

const servers: Suggest = ({ now }) => [...now.model.env.servers.keys()];
const hosts: Suggest = ({ now }) => [...now.model.env.hosts.keys()];
const branches: Suggest = (session) => session.branches.names;
const properties: Suggest = ({ now }) => [...new Set([...PROPERTY_NAMES, ...now.model.properties])];
const bootWords: Suggest = ({ now }) => [
  ...now.model.env.flavors.keys(),
  ...now.model.env.groups.keys(),
  'count=',
  'burst=',
  'availability_zone=',
];

function count(word: string): number {
  if (!/^\d+$/.test(word)) throw new InputError(`Expected a number, but got ${quoted(word)}.`);
  return Number(word);
}

const optionalCount = (word: string | undefined): number | undefined => (word === undefined ? undefined : count(word));

/** A bare word is a flavor or a group; anything else is `key=value`, with the keys of a scenario's boot. */
function bootRequest({ now }: Session, words: readonly string[]): Record<string, string> {
  const { flavors, groups } = now.model.env;
  const entries = words.map((word): [string, string] => {
    const [, key, value] = /^(\w+)=(.*)$/.exec(word) ?? [];
    if (key !== undefined) return [key, value ?? ''];
    if (flavors.has(word) || groups.has(word)) return [flavors.has(word) ? 'flavor' : 'group', word];
    throw new InputError(unknownName('flavor or group', word, [...flavors.keys(), ...groups.keys()]));
  });
  return Object.fromEntries(entries);
}

const SECTIONS: Readonly<Record<string, Readonly<Record<string, Command>>>> = {
  'Choose what happens next': {
    pending: { usage: '', help: 'list what can happen next', run: (s) => s.pending() },
    step: {
      usage: '[N]',
      help: 'take item N of that list, or the oldest that is not held',
      run: (s, n) => s.step(optionalCount(n)),
    },
    run: { usage: '', help: 'go on until the end, a violation, or only held items are left', run: (s) => s.run() },
    until: {
      usage: 'CONDITION...',
      help: 'go on up to "rest", "violation", a property, "a ACTIVE", or a step told in these words',
      run: (s, ...words) => s.until(words.join(' ')),
      suggest: (s) => ['rest', 'violation', ...STATUSES, ...servers(s), ...s.now.model.properties],
    },
    hold: {
      usage: 'ACTOR...',
      help: 'keep a server, request, host or service from going on',
      run: (s, ...words) => s.hold(words.join(' ')),
      suggest: ({ now }) => holdableNames(now),
    },
    release: {
      usage: '[ACTOR...]',
      help: 'let it go on, or all of them',
      run: (s, ...words) => s.release(words.join(' ') || undefined),
      suggest: (s) => [...s.holds],
    },
  },
  Travel: {
    back: { usage: '[N]', help: 'undo N steps, or one', run: (s, n) => s.back(optionalCount(n)) },
    goto: {
      usage: 'STEP',
      help: 'go back, or forward again, to just after that step',
      run: (s, step) => s.goto(count(step)),
    },
    fork: {
      usage: 'NAME',
      help: 'go on from here in a new branch, and keep the old one',
      run: (s, name) => s.fork(name),
    },
    switch: { usage: 'NAME', help: 'go to another branch', run: (s, name) => s.switch(name), suggest: branches },
    diff: {
      usage: 'A [B]',
      help: 'compare two branches, or one with this',
      run: (s, a, b) => s.diff(a, b),
      suggest: branches,
    },
  },
  Look: {
    servers: { usage: '', help: 'list the servers', run: (s) => s.servers() },
    hosts: { usage: '', help: "compare each host's scheduler view, accounting and hypervisor", run: (s) => s.hosts() },
    show: {
      usage: 'ACTOR',
      help: 'show the states and contexts of a server, host or service',
      run: (s, actor) => s.show(actor),
      suggest: ({ now }) => actorNames(now),
    },
    log: {
      usage: '[all]',
      help: 'tell the steps so far',
      run: (s, all) => s.log(all !== undefined),
      suggest: () => ['all'],
    },
    why: {
      usage: 'SERVER',
      help: 'show its filter verdicts and weights, claims and checks',
      run: (s, server) => s.why(server),
      suggest: servers,
    },
  },
  Act: {
    boot: {
      usage: 'NAME [FLAVOR] [GROUP] [KEY=VALUE...]',
      help: 'request a server',
      run: (s, name, ...words) => s.boot(name, bootRequest(s, words)),
      suggest: bootWords,
    },
    delete: { usage: 'SERVER', help: 'request its deletion', run: (s, server) => s.delete(server), suggest: servers },
    audit: { usage: 'HOST', help: 'start its resource audit', run: (s, host) => s.audit(host), suggest: hosts },
    break: { usage: 'HOST', help: 'make its spawns fail', run: (s, host) => s.break(host), suggest: hosts },
    repair: { usage: 'HOST', help: 'make them work again', run: (s, host) => s.repair(host), suggest: hosts },
    restart: {
      usage: 'SERVICE',
      help: 'restart the scheduler, the conductor or a host',
      run: (s, service) => s.restart(service),
      suggest: (s) => ['scheduler', 'conductor', ...hosts(s)],
    },
    drop: { usage: 'N', help: 'lose the message that is pending item N', run: (s, n) => s.drop(count(n)) },
  },
  'Search from here': {
    find: {
      usage: '[PROPERTY]',
      help: 'look for a violation, and move to it',
      run: (s, property) => s.find(property),
      suggest: properties,
    },
    outcomes: { usage: '', help: 'list the ways in which this can still end', run: (s) => s.outcomes() },
    shrink: { usage: '', help: 'shrink and explain the last violation, in a new branch', run: (s) => s.shrink() },
  },
  Keep: {
    save: { usage: 'FILE', help: 'save the way here as a trace', run: (s, file) => s.save(file), suggest: 'files' },
    load: {
      usage: 'FILE',
      help: 'open a trace or a scenario in a new branch',
      run: (s, file) => s.load(file),
      suggest: 'files',
    },
    view: {
      usage: '[FILE]',
      help: 'draw the way here as an HTML page',
      run: (s, file) => s.view(file),
      suggest: 'files',
    },
    'export-test': {
      usage: 'FILE',
      help: 'write a vitest file that replays it',
      run: (s, file) => s.exportTest(file),
      suggest: 'files',
    },
    help: {
      usage: '[COMMAND]',
      help: 'list the commands',
      run: (_, name) => helpText(name),
      suggest: () => [...COMMANDS.keys()],
    },
    quit: { usage: '', help: 'leave', run: () => '' },
  },
};

export const COMMANDS: ReadonlyMap<string, Command> = new Map(Object.values(SECTIONS).flatMap(Object.entries));

function commandNamed(name: string): Command {
  const command = COMMANDS.get(name);
  if (!command)
    throw new InputError(
      `unknown command ${quoted(name)}.${didYouMean(name, [...COMMANDS.keys()]) || ' "help" lists them.'}`,
    );
  return command;
}

function helpText(name: string | undefined): string {
  if (name !== undefined) return `${name} ${commandNamed(name).usage}`.trimEnd().concat(`: ${commandNamed(name).help}`);
  const sections = Object.entries(SECTIONS).map(([title, commands]) => [
    title,
    ...columns(Object.entries(commands).map(([word, { usage, help }]) => [`  ${word} ${usage}`.padEnd(22), help])),
  ]);
  return sections.flat().join('\n');
}

/** Quotes at the start of a word keep it together. Elsewhere they are ordinary, as in "h1's". */
export function wordsIn(line: string): string[] {
  return [...line.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(([whole, double, single]) => double ?? single ?? whole);
}

export function runCommand(session: Session, line: string): string {
  const [name, ...args] = wordsIn(line);
  if (name === undefined || name.startsWith('#')) return '';
  const { usage, run } = commandNamed(name);
  const slots = usage.split(' ').filter((slot) => slot !== '');
  const least = slots.filter((slot) => !slot.startsWith('[')).length;
  if (args.length < least || (args.length > slots.length && !usage.includes('...'))) {
    throw new InputError(`Usage: ${name} ${usage}`.trimEnd());
  }
  return run(session, ...args);
}
