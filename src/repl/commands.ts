import { PROPERTY_NAMES } from '../../properties/invariants/index.ts';
import { InputError } from '../base/errors.ts';
import {
  ACTING_VERBS,
  type ActingVerb,
  DRAIN_WAYS,
  keysOf,
  type Referent,
  SERVICES,
  VERBS,
  verbRow,
} from '../scenario/verbs.ts';
import { actorNames, holdableNames } from './actors.ts';
import { bootRequest, count, names, optionalCount, path, wordsIn } from './arguments.ts';
import { assignmentsOf, optionsOf, quirksOf } from './config.ts';
import type { Explorer, RequestMethods } from './explorer.ts';
import { commandNamed, type Described, helpLines, helpOn } from './help.ts';
import { requestsInFlight } from './next.ts';
import { CLAIM_CONFLICT, STATUSES } from './phrase.ts';
import { type Reply, reply } from './reply.ts';
import type { Session } from './session.ts';

type Suggest = (session: Session) => readonly string[];

interface Command extends Described {
  run(session: Session, ...args: string[]): Reply;
  /** What each argument can be, counting from 0, for tab completion. */
  readonly suggest?: ((session: Session, argument: number) => readonly string[]) | 'files';
}

const servers: Suggest = ({ now }) => [...now.model.env.servers.keys()];
const hosts: Suggest = ({ now }) => [...now.model.env.hosts.keys()];
const branches: Suggest = (session) => session.lines.names;
const properties: Suggest = ({ now }) => [...new Set([...PROPERTY_NAMES, ...now.model.properties])];
const bootWords: Suggest = ({ now }) => [
  ...now.model.env.flavors.keys(),
  ...now.model.env.groups.keys(),
  'count=',
  'min_count=',
  'volume=true',
  'burst=',
  'parallelism=',
  'availability_zone=',
];

const NAMES: Readonly<Record<Referent, Suggest>> = {
  server: servers,
  host: hosts,
  service: (session) => [...SERVICES, ...hosts(session)],
  flavor: ({ now }) => [...now.model.env.flavors.keys()],
  group: ({ now }) => [...now.model.env.groups.keys()],
};

/** Its words are the target, and then the value of each key. */
function requestCommand(verb: ActingVerb): Command {
  const { target, help } = verbRow(verb);
  const keys = keysOf(verb);
  const slots = keys.map(([, { holds, required }]) => (required ? holds : `[${holds}]`));
  const kinds = [target, ...keys.map(([, { holds }]) => holds)];
  return {
    usage: [target, ...slots].join(' ').toUpperCase(),
    help,
    run: (s, name, ...words) => s.request(verb, name, Object.fromEntries(keys.map(([key], at) => [key, words[at]]))),
    suggest: (s, at) => kinds.slice(at, at + 1).flatMap((kind) => NAMES[kind](s)),
  };
}

const SECTIONS: Readonly<Record<string, Readonly<Record<string, Command>>>> = {
  'Choose what happens next': {
    pending: { usage: '', help: 'list what can happen next', run: (s) => s.pending() },
    step: {
      usage: '[N]',
      help: 'take pending item N, as N alone does, or the oldest',
      run: (s, n) => s.step(optionalCount(n)),
    },
    next: {
      usage: '[REQUEST...]',
      help: 'run one request up to its next step on shared state',
      run: (s, ...words) => s.next(words.join(' ') || undefined),
      suggest: ({ now }) => requestsInFlight(now),
    },
    run: { usage: '', help: 'go on to the end, a violation, or a hold', run: (s) => s.run() },
    until: {
      usage: 'CONDITION...',
      help: 'go on to rest, violation, "a ACTIVE", or a step\'s words',
      run: (s, ...words) => s.until(words.join(' ')),
      suggest: (s) => ['rest', 'violation', ...STATUSES, ...servers(s), ...s.now.model.properties],
    },
    hold: {
      usage: 'ACTOR...',
      help: 'stop servers, requests, hosts or services',
      run: (s, ...words) => s.hold(...names(words, holdableNames(s.now))),
      suggest: ({ now }) => holdableNames(now),
    },
    release: {
      usage: '[ACTOR...]',
      help: 'let these go on, or all',
      run: (s, ...words) => s.release(...names(words, s.holds.names)),
      suggest: (s) => s.holds.names,
    },
  },
  Travel: {
    back: { usage: '[N]', help: 'undo N steps, or one', run: (s, n) => s.back(optionalCount(n)) },
    forward: {
      usage: '[N]',
      help: 'retrace N of the steps undone, or one',
      run: (s, n) => s.forward(optionalCount(n)),
    },
    goto: {
      usage: 'STEP',
      help: 'go to just after that step of this branch',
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
    branches: { usage: '', help: 'list the branches', run: (s) => s.branches() },
  },
  Look: {
    servers: { usage: '', help: 'list the servers', run: (s) => s.servers() },
    hosts: { usage: '', help: "show scheduler's view, accounts, guests and capacity", run: (s) => s.hosts() },
    migrations: {
      usage: '',
      help: 'list the migrations, and the allocations that they hold',
      run: (s) => s.migrations(),
    },
    stored: { usage: '', help: "list what a plugin's hooks have set", run: (s) => s.stored() },
    show: {
      usage: 'ACTOR',
      help: 'show the state of a server, host or service',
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
      help: "show each host's verdict and weights, claims and checks",
      run: (s, server) => s.why(server),
      suggest: servers,
    },
  },
  Act: {
    boot: {
      usage: 'NAME [FLAVOR] [GROUP] [KEY=VALUE...]',
      help: VERBS.boot.help,
      run: (s, name, ...words) => s.boot(name, bootRequest(s.now, words)),
      suggest: bootWords,
    },
    ...Object.fromEntries(ACTING_VERBS.map((verb) => [verb, requestCommand(verb)])),
    drain: {
      usage: 'HOST [HOW] [PARALLELISM]',
      help: VERBS.drain.help,
      run(s, host, ...words) {
        const [how, limit] = words.length === 1 && /^\d/.test(words[0] ?? '') ? [undefined, ...words] : words;
        return s.request('drain', host, { how, parallelism: optionalCount(limit) });
      },
      suggest: (s, at) => [hosts(s), DRAIN_WAYS][at] ?? [],
    },
    drop: { usage: 'N', help: 'lose the message that is pending item N', run: (s, n) => s.drop(count(n)) },
  },
  'Change the model': {
    set: {
      usage: 'SECTION.OPTION=VALUE...',
      help: 'change options, or release=NAME, and replay the way here',
      run: (s, ...words) => s.set(...words),
      suggest: ({ now }) => assignmentsOf(optionsOf(now.model.scenario)),
    },
    quirk: {
      usage: '[NAME=VALUE...]',
      help: 'change quirks likewise, describe one, or list them',
      run: (s, ...words) => s.quirk(...words),
      suggest: ({ now }) => assignmentsOf(quirksOf(now.model.scenario)),
    },
    config: {
      usage: '[WORD]',
      help: 'show the main settings, all, or those with this word',
      run: (s, word) => s.config(word),
      suggest: ({ now }) => ['all', ...optionsOf(now.model.scenario).map(({ name }) => name)],
    },
  },
  'Search from here': {
    find: {
      usage: '[WORDS...]',
      help: 'go to a violation, a property\'s, "a ERROR", or a step\'s words',
      run: (s, ...words) => s.find(words.join(' ') || undefined),
      suggest: (s, at) => [
        ...(at === 0 ? properties(s) : STATUSES),
        ...servers(s),
        ...hosts(s),
        ...CLAIM_CONFLICT.split(' ').slice(at, at + 1),
      ],
    },
    outcomes: { usage: '', help: 'list the ways in which this can still end', run: (s) => s.outcomes() },
    shrink: { usage: '', help: 'shrink and explain the violation, in a new branch', run: (s) => s.shrink() },
  },
  Keep: {
    save: {
      usage: 'FILE',
      help: 'save the way here as a trace',
      run: (s, file) => s.save(path(file)),
      suggest: 'files',
    },
    load: {
      usage: 'FILE',
      help: 'open a trace or a scenario in a new branch',
      run: (s, file) => s.load(path(file)),
      suggest: 'files',
    },
    view: {
      usage: '[FILE]',
      help: 'draw the way here as an HTML page',
      run: (s, file) => s.view(file && path(file)),
      suggest: 'files',
    },
    'export-test': {
      usage: 'FILE',
      help: 'write a vitest file that replays it',
      run: (s, file) => s.exportTest(path(file)),
      suggest: 'files',
    },
    help: {
      usage: '[COMMAND]',
      help: 'list the commands',
      run: (_, name) => (name ? reply(helpOn(name, commandNamed(name, COMMANDS))) : reply(...helpLines(SECTIONS))),
      suggest: () => [...COMMANDS.keys()],
    },
    quit: { usage: '', help: 'leave', run: () => reply() },
  },
};

export const COMMANDS: ReadonlyMap<string, Command> = new Map(Object.values(SECTIONS).flatMap(Object.entries));

/** Runs one line, if its words fit the command's usage. */
export function runCommand(session: Session, line: string): Reply {
  if (/^\s*(#|$)/.test(line)) return reply();
  const [name = '', ...args] = wordsIn(/^\s*\d+(\s|$)/.test(line) ? `step ${line}` : line);
  const { usage, run } = commandNamed(name, COMMANDS);
  const slots = usage.split(' ').filter((slot) => slot !== '');
  const least = slots.filter((slot) => !slot.startsWith('[')).length;
  const isMisspelt = slots.some((slot, at) => /^\[[a-z]+\]$/.test(slot) && at in args && slot !== `[${args[at]}]`);
  if (isMisspelt || args.length < least || (args.length > slots.length && !usage.includes('...'))) {
    throw new InputError(`Usage: ${name} ${usage}`.trimEnd());
  }
  return run(session, ...args);
}

/** Completes a session as the library gives it out: it also takes typed lines, and has a method for each verb. */
export function asExplorer(session: Session): Explorer {
  const requests = Object.fromEntries(
    [...ACTING_VERBS, 'drain' as const].map((verb) => [
      verb,
      (target: string, details?: object) => session.request(verb, target, details),
    ]),
  ) as RequestMethods;
  return Object.assign(session, requests, { command: (line: string) => runCommand(session, line) });
}
