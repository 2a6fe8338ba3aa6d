import type { BootRequest } from '../embed/cloud.ts';
import type { Violation } from '../kernel/system.ts';
import type { ActingVerb, Details } from '../scenario/verbs.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';
import type { Reply } from './reply.ts';

/** A verb without further keys takes no second argument, and one whose keys are all optional needs none. */
type DetailsArgument<Given> = unknown extends Given
  ? []
  : Partial<Given> extends Given
    ? [details?: Given]
    : [details: Given];

/** A method for each verb of a scenario's steps, such as `delete(server)`, `disable(host)` and `restart(service)`. */
export type RequestMethods = {
  [V in ActingVerb | 'drain']: (target: string, ...details: DetailsArgument<Details<V>>) => Reply;
};

/** `name=value` as typed, or values by name as in the options `set` and `quirks`. */
export type Assignments = string | Readonly<Record<string, string | number | boolean | readonly string[] | undefined>>;

/**
 * Steps a cloud by hand. Each command of the REPL is a method, which returns what the REPL prints. One that
 * cannot be done throws, and changes nothing.
 */
export interface Explorer extends RequestMethods {
  /** The number of the last step taken. */
  readonly position: number;
  /** The name of the current branch. */
  readonly branch: string;
  /** The servers and hosts as they are now. */
  readonly outcome: Outcome;
  /** Those on the way here. */
  readonly violations: readonly Violation[];
  /** The way here. */
  trace(): Trace;
  /** Runs a line as typed at the prompt. */
  command(line: string): Reply;

  /** What can happen next, numbered from 1. */
  pending(): Reply;
  /** Takes that item of `pending`, or the oldest that is not held. */
  step(item?: number): Reply;
  /** Runs one request up to its next step that touches shared state. By default it is that of the last step. */
  next(request?: string): Reply;
  /** Goes on, oldest first, until the end, a violation, or only held items are left. */
  run(): Reply;
  /** Like `run`, up to `rest`, `violation`, a property, `SERVER STATUS` or a step told in these words. */
  until(condition: string): Reply;
  /** Keeps `run`, `until` and `step()` from advancing a server, request, host or service. */
  hold(...actors: string[]): Reply;
  /** Without a name, releases all. */
  release(...actors: string[]): Reply;

  back(steps?: number): Reply;
  /** Retraces steps that were gone back over. */
  forward(steps?: number): Reply;
  goto(step: number): Reply;
  /** Goes on in a new branch, and leaves the old one at the last step that it reached. */
  fork(name: string): Reply;
  switch(name: string): Reply;
  diff(a: string, b?: string): Reply;
  branches(): Reply;

  servers(): Reply;
  hosts(): Reply;
  migrations(): Reply;
  /** What a plugin's hooks have set. */
  stored(): Reply;
  show(actor: string): Reply;
  log(all?: boolean): Reply;
  why(server: string): Reply;

  /** The flavor defaults to the scenario's first. */
  boot(name: string, request?: Partial<Omit<BootRequest, 'boot'>>): Reply;
  /** Loses that item of `pending`. */
  drop(item: number): Reply;

  /** Changes options, or the `release`, and replays the way here on the changed model. */
  set(...assignments: Assignments[]): Reply;
  /** Like `set`, for quirks. Given only a name it describes that quirk, and given nothing it lists them. */
  quirk(...assignments: Assignments[]): Reply;
  /** The main settings and those that were changed, or `all`, or those with this word in their name. */
  config(word?: string): Reply;

  /** Searches from here for a violation, a property's violation, `SERVER STATUS` or a step told in these words, and moves to it. */
  find(wanted?: string): Reply;
  outcomes(): Reply;
  /** Shrinks the last violation on the way here into a new branch, and explains it. */
  shrink(): Reply;

  save(file: string): Reply;
  /** Opens a scenario or trace in a new branch. */
  load(file: string): Reply;
  /** Writes the way here as an HTML page, by default into `.novarace`. */
  view(file?: string): Reply;
  /** Writes a vitest file that replays the way here. */
  exportTest(file: string): Reply;
}
