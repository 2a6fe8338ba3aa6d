import { join, parse } from 'node:path';
import { inspect, isDeepStrictEqual } from 'node:util';
import { InputError } from '../base/errors.ts';
import { wrapped } from '../base/layout.ts';
import { unknownName } from '../base/suggest.ts';
import { counted } from '../base/words.ts';
import type { OpenOptions } from '../cloud/open.ts';
import type { Violation } from '../kernel/system.ts';
import { releaseNamed } from '../nova/versions.ts';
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
import { carriedOver, carryLines } from './carry.ts';
import { changedScenario, settingLines } from './change.ts';
import { configLines, quirkLines } from './config.ts';
import type { Assignments, Explorer } from './explorer.ts';
import { writeTest } from './export-test.ts';
import { find } from './find.ts';
import { progressLines, stepText, violationLine } from './format.ts';
import {
  actorLines,
  branchLines,
  diffLines,
  hostLines,
  logLines,
  migrationLines,
  serverLines,
  storedLines,
  whyLines,
} from './inspect.ts';
import { afterNext } from './next.ts';
import { type Branch, open } from './open.ts';
import { comingLines, pendingLines } from './pending.ts';
import type { Position } from './position.ts';
import { type Reply, reply } from './reply.ts';
import { afterLosing, afterRequest } from './requests.ts';
import { outcomeLinesFrom, shrunkFrom } from './searches.ts';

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
  /** Its branches. That name is the command's. */
  readonly lines: Branches;
  readonly holds = new Holds();
  readonly #code: Code;
  readonly #warn: Warn;

  /** `warn` is told of each ignored flavor, image or hint when a request first brings it up. */
  constructor(first: Branch, { plugins, python }: Code, warn: Warn) {
    this.lines = new Branches(first);
    this.#code = { plugins, python };
    this.#warn = warn;
  }

  get now(): Position {
    return this.lines.now;
  }
  get position(): number {
    return this.now.step;
  }
  get branch(): string {
    return this.lines.current;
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
  next = (request?: string): Reply => this.#advanceTo(afterNext(this.now, this.holds, request));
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
    const [meant] = actors.filter((actor) => !names.includes(actor) && releaseNamed(String(actor)));
    if (meant) throw new InputError(`"release" ends holds. To change Nova's release, type: set release=${meant}`);
    this.holds.remove(actors.length > 0 ? actors.map((actor) => known('held actor', actor, names)) : names);
    return reply(this.holds.summary());
  }

  back = (steps = 1): Reply => this.#travel(() => this.lines.back(steps));
  goto = (step: number): Reply => this.#travel(() => this.lines.goto(step));
  fork = (name: string): Reply => this.#travel(() => this.lines.fork(name));
  switch = (name: string): Reply => this.#travel(() => this.lines.switch(name));

  forward(steps = 1): Reply {
    const from = this.now;
    this.lines.forward(steps);
    return reply(progressLines(from, this.now), comingLines(this.now, this.holds));
  }

  diff = (a: string, b = this.branch): Reply =>
    reply(diffLines([a, this.lines.get(a).now], [b, this.lines.get(b).now]));
  branches = (): Reply => reply(branchLines(this.lines));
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

  set = (...assignments: Assignments[]): Reply => this.#change('set', assignments);
  config = (word?: string): Reply => reply(configLines(this.now.model.scenario, word));

  quirk(...assignments: Assignments[]): Reply {
    const [first, second] = assignments;
    const onlyAsks = second === undefined && typeof first !== 'object' && !first?.includes('=');
    return onlyAsks ? reply(quirkLines(this.now.model.scenario, first)) : this.#change('quirk', assignments);
  }

  find(wanted?: string): Reply {
    const { position, notes } = this.now.guarded(() => find(this.now, wanted));
    return position ? this.#advanceTo(position, ...notes) : reply(notes);
  }

  outcomes = (): Reply => reply(this.now.guarded(() => outcomeLinesFrom(this.now)));

  shrink(): Reply {
    const { explanation, ...branch } = this.now.guarded(() => shrunkFrom(this.now));
    this.lines.add('shrunk', branch);
    return reply(explanation, this.#whereabouts());
  }

  save(file: string): Reply {
    writeTrace(file, this.trace());
    return reply(`Saved ${counted(this.position, 'step')} in ${file}.`);
  }

  load(file: string): Reply {
    const { warnings, ...branch } = open(file, this.#code);
    this.lines.add(parse(file).name, branch);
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
    const coming = comingLines(position, this.holds);
    this.lines.advanceTo(position);
    return reply(lines, ...notes, coming);
  }

  /** The change holds from the first step on, so the run as it was gets a branch if any of it would be lost. */
  #change(command: 'set' | 'quirk', assignments: readonly Assignments[]): Reply {
    const old = this.lines.get(this.branch);
    const { scenario, warnings } = changedScenario(old.now.model, command, assignments);
    const settings = settingLines(old.now.model.scenario, scenario);
    if (isDeepStrictEqual(scenario, old.now.model.scenario)) {
      this.#warn(warnings);
      return reply(settings);
    }
    const now = carriedOver(old.now, scenario);
    const { lines, isSame } = carryLines(old.now, now);
    const coming = comingLines(now, this.holds);
    const kept = isSame && old.now === old.tip ? undefined : this.lines.keep(`${this.branch}-before`, old);
    this.lines.advanceTo(now);
    this.#warn(warnings);
    return reply(settings, lines, kept ? `The run as it was is kept in the branch ${kept}.` : [], coming);
  }

  #travel(go: () => void): Reply {
    go();
    return reply(this.#whereabouts(), comingLines(this.now, this.holds));
  }

  #whereabouts(): string {
    return `On ${this.branch}, after step ${this.position}: ${stepText(this.now)}`;
  }
}
