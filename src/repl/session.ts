import { join, parse } from 'node:path';
import { inspect } from 'node:util';
import { InputError } from '../base/errors.ts';
import { wrapped } from '../base/layout.ts';
import { unknownName } from '../base/suggest.ts';
import { counted } from '../base/words.ts';
import type { OpenOptions } from '../cloud/open.ts';
import type { Violation } from '../kernel/system.ts';
import { settingOf } from '../report/setting.ts';
import type { ActingVerb, Verb } from '../scenario/verbs.ts';
import { addedWarnings, type Warn } from '../scenario/warnings.ts';
import { writeTrace } from '../trace/file.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { writeView } from '../viewer/formats.ts';
import { actorNames, holdableNames } from './actors.ts';
import { breaksSomething, drive, driveUntil, Holds, item } from './advance.ts';
import { Branches } from './branches.ts';
import type { Explorer } from './explorer.ts';
import { writeTest } from './export-test.ts';
import { progressLines, stepText, violationLine } from './format.ts';
import {
  actorLines,
  diffLines,
  hostLines,
  logLines,
  migrationLines,
  pendingLines,
  serverLines,
  storedLines,
  whyLines,
} from './inspect.ts';
import { type Branch, open } from './open.ts';
import type { Position } from './position.ts';
import { type Reply, reply } from './reply.ts';
import { afterLosing, afterRequest } from './requests.ts';
import { findFrom, outcomeLinesFrom, shrunkFrom } from './searches.ts';

const RENUMBERED =
  'With a first move, audits, deletes, restarts and late checks take other steps, so the numbers have changed.';

function known(kind: string, name: string, names: readonly string[]): string {
  if (!names.includes(name)) throw new InputError(unknownName(kind, String(name), names));
  return name;
}

/** What a file that is loaded later may run. */
type Code = Pick<OpenOptions, 'plugins' | 'python'>;

/** Holds what an exploration remembers, its branches and holds, and changes it only once a command has succeeded. */
export class Session implements Omit<Explorer, ActingVerb | 'drain' | 'command'> {
  readonly branches: Branches;
  readonly holds = new Holds();
  readonly #code: Code;
  readonly #warn: Warn;

  /** `warn` is told of each ignored flavor, image or hint when a request first brings it up. */
  constructor(first: Branch, { plugins, python }: Code, warn: Warn) {
    this.branches = new Branches(first);
    this.#code = { plugins, python };
    this.#warn = warn;
  }

  get now(): Position {
    return this.branches.now;
  }
  get position(): number {
    return this.now.step;
  }
  get branch(): string {
    return this.branches.current;
  }
  get outcome(): Outcome {
    return this.now.outcome();
  }
  get violations(): Violation[] {
    return this.now.findings.map(({ property, message }) => ({ property, message }));
  }

  trace = (): Trace => ({ ...this.now.trace(), opensAtEnd: true });

  /** What is open, and where. */
  overview(): Reply {
    const { model, findings } = this.now;
    const setting = wrapped(`${model.scenario.name}: ${settingOf(model.scenario)}.`);
    return reply(setting, ...(this.position > 1 ? [this.#whereabouts()] : []), ...findings.map(violationLine));
  }

  [inspect.custom](): string {
    return this.overview().text;
  }

  pending = (): Reply => reply(this.now.guarded(() => pendingLines(this.now, this.holds)));
  step = (number?: number): Reply =>
    this.#advanceTo(
      number === undefined ? drive(this.now, this.holds, () => true) : this.now.after(item(this.now, number)),
    );
  until = (condition: string): Reply => this.#advanceTo(driveUntil(this.now, this.holds, condition));

  run(): Reply {
    const end = drive(this.now, this.holds, breaksSomething);
    const isStuck = !end.world.finished && !breaksSomething(end);
    return this.#advanceTo(end, ...(isStuck ? ['All that is pending is held.'] : []));
  }

  hold(...actors: string[]): Reply {
    const holdable = holdableNames(this.now);
    this.holds.add(actors.map((actor) => known('actor', actor, holdable)));
    return reply(this.holds.summary());
  }

  release(...actors: string[]): Reply {
    const { names } = this.holds;
    this.holds.remove(actors.length > 0 ? actors.map((actor) => known('held actor', actor, names)) : names);
    return reply(this.holds.summary());
  }

  back = (steps = 1): Reply => this.#travel(() => this.branches.back(steps));
  goto = (step: number): Reply => this.#travel(() => this.branches.goto(step));
  fork = (name: string): Reply => this.#travel(() => this.branches.fork(name));
  switch = (name: string): Reply => this.#travel(() => this.branches.switch(name));

  forward(steps = 1): Reply {
    const from = this.now;
    this.branches.forward(steps);
    return reply(progressLines(from, this.now));
  }

  diff = (a: string, b = this.branch): Reply =>
    reply(diffLines([a, this.branches.get(a).now], [b, this.branches.get(b).now]));
  servers = (): Reply => reply(serverLines(this.now));
  hosts = (): Reply => reply(hostLines(this.now));
  migrations = (): Reply => reply(migrationLines(this.now));
  stored = (): Reply => reply(storedLines(this.now));
  show = (actor: string): Reply => reply(actorLines(this.now, known('actor', actor, actorNames(this.now))));
  log = (all = false): Reply => reply(logLines(this.now, all));
  why = (server: string): Reply =>
    reply(whyLines(this.now, known('server', server, [...this.now.model.env.servers.keys()])));

  boot(name: string, request: Parameters<Explorer['boot']>[1] = {}): Reply {
    const [flavor] = this.now.model.env.flavors.keys();
    return this.request('boot', name, { flavor, ...request });
  }

  request(verb: Verb, target: string, details?: object): Reply {
    const [from, to] = [this.now, afterRequest(this.now, { ...details, [verb]: target })];
    const isRenumbered = to.model.env.hasMoves !== from.model.env.hasMoves && to.step !== from.step + 1;
    const answer = this.#advanceTo(to, ...(isRenumbered ? [RENUMBERED] : []));
    this.#warn(addedWarnings(from.model.scenario, to.model.scenario));
    return answer;
  }

  drop = (number: number): Reply => this.#advanceTo(afterLosing(this.now, item(this.now, number)));

  find(property?: string): Reply {
    const found = this.now.guarded(() => findFrom(this.now, property));
    return typeof found === 'string' ? reply(found) : this.#advanceTo(found);
  }

  outcomes = (): Reply => reply(this.now.guarded(() => outcomeLinesFrom(this.now)));

  shrink(): Reply {
    const { explanation, ...branch } = this.now.guarded(() => shrunkFrom(this.now));
    this.branches.add('shrunk', branch);
    return reply(explanation, this.#whereabouts());
  }

  save(file: string): Reply {
    writeTrace(file, this.trace());
    return reply(`Saved ${counted(this.position, 'step')} in ${file}.`);
  }

  load(file: string): Reply {
    const { warnings, ...branch } = open(file, this.#code);
    this.branches.add(parse(file).name, branch);
    this.release();
    return reply(
      warnings.map((warning) => `warning: ${warning}`),
      this.overview().text,
    );
  }

  view(file?: string): Reply {
    const name = `${this.now.model.scenario.name}.${this.branch}`.replace(/[^\w.-]+|^\./g, '_');
    const path = file ?? join('.novarace', `${name}.html`);
    writeView(this.trace(), 'html', path);
    return reply(`Wrote ${path}. Open it in a browser.`);
  }

  exportTest(file: string): Reply {
    writeTest(this.trace(), file);
    return reply(`Wrote ${file}, a vitest file.`);
  }

  #advanceTo(position: Position, ...notes: readonly string[]): Reply {
    const lines = progressLines(this.now, position);
    this.branches.advanceTo(position);
    return reply(lines, ...notes);
  }

  #travel(go: () => void): Reply {
    go();
    return reply(this.#whereabouts());
  }

  #whereabouts(): string {
    return `On ${this.branch}, after step ${this.position}: ${stepText(this.now)}`;
  }
}
