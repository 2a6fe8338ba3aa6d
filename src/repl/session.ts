import { join, parse } from 'node:path';
import { minimise } from '../cloud/minimise.ts';
import type { SubjectOptions } from '../cloud/subject.ts';
import type { Violation } from '../kernel/model.ts';
import type { Move } from '../kernel/pending.ts';
import { explain } from '../report/explain.ts';
import { settingOf } from '../report/setting.ts';
import { columns, counted, listed, wrapped } from '../report/words.ts';
import { InputError } from '../scenario/errors.ts';
import { printable, quoted } from '../scenario/printable.ts';
import { unknownName } from '../scenario/report.ts';
import { Follower } from '../search/follow.ts';
import { writeTrace } from '../trace/file.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import { writeView } from '../viewer/formats.ts';
import { afterLosing, afterRequest } from './acts.ts';
import { Branches } from './branches.ts';
import { runCommand } from './commands.ts';
import { breaksSomething, type Condition, parseCondition } from './conditions.ts';
import type { Explorer } from './explorer.ts';
import { writeTest } from './export-test.ts';
import { actorNames, holdableNames, isHeld, nextMove } from './holds.ts';
import { actorLines, diffLines, hostLines, logLines, serverLines, whyLines } from './looks.ts';
import { Moment } from './moment.ts';
import { type Branch, open } from './opening.ts';
import { findFrom, outcomeLinesFrom, runsFrom } from './searches.ts';
import { moveText, progressLines, stepText } from './telling.ts';

const MOST_PENDING = 50;

const text = (...lines: readonly string[]): string =>
  lines
    .flatMap((line) => line.split('\n'))
    .map(printable)
    .join('\n');

function known(kind: string, name: string, names: readonly string[]): string {
  if (!names.includes(name)) throw new InputError(unknownName(kind, String(name), names));
  return name;
}

export class Session implements Explorer {
  readonly branches: Branches;
  readonly holds = new Set<string>();
  readonly #plugins: SubjectOptions['plugins'];

  constructor(first: Branch, plugins: SubjectOptions['plugins']) {
    this.branches = new Branches(first);
    this.#plugins = plugins;
  }

  get now(): Moment {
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
  command = (line: string): string => runCommand(this, line);

  /** What is open, and where. */
  overview(): string {
    const { model, findings } = this.now;
    const broken = findings.map(({ property, message }) => `${property} is violated: ${message}.`);
    return text(
      ...wrapped(`${model.scenario.name}: ${settingOf(model.scenario)}.`),
      ...(this.position > 1 ? [this.#whereabouts()] : []),
      ...broken,
    );
  }

  pending(): string {
    const moves = this.now.moves();
    const rows = moves.slice(0, MOST_PENDING).map((move, index) => {
      const mark = isHeld(move, this.holds) ? ' (held)' : '';
      return [String(index + 1).padStart(3), move.pending.thread, moveText(this.now, move) + mark];
    });
    if (moves.length === 0) return 'Nothing is pending. "boot NAME" makes a request.';
    return text(
      ...columns(rows),
      ...(moves.length > MOST_PENDING ? [`... and ${moves.length - MOST_PENDING} more`] : []),
    );
  }

  step(item?: number): string {
    const move = item === undefined ? nextMove(this.now, this.holds) : this.#item(item);
    return this.#advanceTo(this.now.after(move ?? this.#cannotGoOn()));
  }

  run(): string {
    const end = this.#runUntil(breaksSomething);
    if (end === this.now) this.#cannotGoOn();
    const isStuck = !end.world.finished && !breaksSomething(end);
    return this.#advanceTo(end, ...(isStuck ? ['All that is pending is held.'] : []));
  }

  until(condition: string): string {
    const isMet = parseCondition(condition, this.now);
    const end = this.#runUntil(isMet);
    if (end === this.now) this.#cannotGoOn();
    if (isMet(end)) return this.#advanceTo(end);
    const limit = end.world.finished ? 'the scenario ends' : 'only held items are left';
    throw new InputError(`${quoted(condition)} does not come up before ${limit}, so nothing was done.`);
  }

  hold(actor: string): string {
    this.holds.add(known('actor', actor, holdableNames(this.now)));
    return this.#held();
  }

  release(actor?: string): string {
    if (actor === undefined) this.holds.clear();
    else this.holds.delete(known('held actor', actor, [...this.holds]));
    return this.#held();
  }

  back = (steps = 1): string => this.goto(Math.max(this.position - steps, 1));

  goto(step: number): string {
    this.branches.goto(step);
    return text(this.#whereabouts());
  }

  fork(name: string): string {
    this.branches.fork(name);
    return text(this.#whereabouts());
  }

  switch(name: string): string {
    this.branches.switch(name);
    return text(this.#whereabouts());
  }

  diff = (a: string, b = this.branch): string =>
    text(...diffLines([a, this.branches.get(a).now], [b, this.branches.get(b).now]));
  servers = (): string => text(...serverLines(this.now));
  hosts = (): string => text(...hostLines(this.now));
  show = (actor: string): string => text(...actorLines(this.now, known('actor', actor, actorNames(this.now))));
  log = (all = false): string => text(...logLines(this.now, all));
  why = (server: string): string =>
    text(...whyLines(this.now, known('server', server, [...this.now.model.env.servers.keys()])));

  boot(name: string, request: Parameters<Explorer['boot']>[1] = {}): string {
    const [flavor] = this.now.model.env.flavors.keys();
    return this.#request({ flavor, ...request, boot: name });
  }

  delete = (server: string): string => this.#request({ delete: server });
  audit = (host: string): string => this.#request({ audit: host });
  break = (host: string): string => this.#request({ break: host });
  repair = (host: string): string => this.#request({ repair: host });
  restart = (service: string): string => this.#request({ restart: service });
  drop = (item: number): string => this.#advanceTo(afterLosing(this.now, this.#item(item)));

  find(property?: string): string {
    const { model } = this.now;
    const isChecked = property === undefined || model.properties.includes(property);
    const start = isChecked
      ? this.now
      : this.now.recast(model.scenario, { properties: [...model.properties, property] });
    const earlier = start.findings.find((finding) => finding.property === property);
    if (earlier) return text(`${property} was violated at step ${earlier.step} already: ${earlier.message}.`);
    const found = findFrom(start, property);
    model.options.plugins?.verify();
    return found
      ? this.#advanceTo(found)
      : `No violation in ${counted(runsFrom(start), 'run')} from here. A sample is no proof.`;
  }

  outcomes = (): string => text(...outcomeLinesFrom(this.now));

  shrink(): string {
    const { findings, model } = this.now;
    const property = findings.at(-1)?.property;
    if (!property) throw new InputError('Nothing has been violated on the way here. "find" looks for a violation.');
    const choices = this.now.choices();
    const trace = minimise(model, ({ kernel }) => new Follower(kernel, choices), property);
    const tip = Moment.replaying(Moment.first(model).recast(trace.scenario).model, trace.choices);
    this.branches.add('shrunk', { now: tip.history()[(trace.violations[0]?.step ?? 0) - 1] ?? tip, tip });
    return text(explain(trace), this.#whereabouts());
  }

  save(file: string): string {
    writeTrace(file, this.trace());
    return text(`Saved ${counted(this.position, 'step')} in ${file}.`);
  }

  load(file: string): string {
    const { warnings, ...branch } = open(file, { plugins: this.#plugins });
    this.branches.add(parse(file).name, branch);
    this.holds.clear();
    return text(...warnings.map((warning) => `warning: ${warning}`), this.overview());
  }

  view(
    file = join(
      '.novarace',
      `${this.now.model.scenario.name}.${this.branch}`.replace(/[^\w.-]+|^\./g, '_').concat('.html'),
    ),
  ): string {
    writeView(this.trace(), 'html', file);
    return text(`Wrote ${file}. Open it in a browser.`);
  }

  exportTest(file: string): string {
    writeTest(this.trace(), file);
    return text(`Wrote ${file}, a vitest file.`);
  }

  #item(number: number): Move {
    const moves = this.now.moves();
    if (moves.length === 0) this.#cannotGoOn();
    const move = moves[number - 1];
    if (!move) throw new InputError(`There is no item ${number}; "pending" lists 1 to ${moves.length}.`);
    return move;
  }

  #cannotGoOn(): never {
    if (this.now.world.finished) throw new InputError('The scenario has ended. Go "back", or "boot" a server.');
    throw new InputError(`All that is pending is held. ${this.#held()}`);
  }

  #runUntil(isMet: Condition): Moment {
    let moment = this.now;
    for (let move = nextMove(moment, this.holds); move; move = nextMove(moment, this.holds)) {
      moment = moment.after(move);
      if (isMet(moment)) break;
    }
    return moment;
  }

  #request(request: object): string {
    return this.#advanceTo(afterRequest(this.now, request));
  }

  #advanceTo(moment: Moment, ...notes: readonly string[]): string {
    const lines = progressLines(this.now, moment);
    this.branches.advanceTo(moment);
    return text(...lines, ...notes);
  }

  #held(): string {
    return text(this.holds.size > 0 ? `Held: ${listed([...this.holds])}.` : 'Nothing is held.');
  }

  #whereabouts(): string {
    return `On ${this.branch}, after step ${this.position}: ${stepText(this.now)}`;
  }
}
