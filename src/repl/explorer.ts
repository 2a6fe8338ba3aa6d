import type { BootRequest } from '../cloud/live-cloud.ts';
import type { Violation } from '../kernel/model.ts';
import type { Outcome } from '../trace/outcome.ts';
import type { Trace } from '../trace/trace.ts';

/**
 * Steps a cloud by hand. Each command of the REPL is a method, which returns the text that the REPL prints. One that
 * cannot be done throws, and changes nothing.
 */
export interface Explorer {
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
  command(line: string): string;

  /** What can happen next, numbered from 1. */
  pending(): string;
  /** Takes that item of `pending`, or the oldest that is not held. */
  step(item?: number): string;
  /** Goes on, oldest first, until the end, a violation, or only held items are left. */
  run(): string;
  /** Like `run`, up to `rest`, `violation`, a property, `SERVER STATUS` or a step told in these words. */
  until(condition: string): string;
  /** Keeps `run`, `until` and `step()` from advancing a server, request, host or service. */
  hold(actor: string): string;
  /** Without a name, releases all. */
  release(actor?: string): string;

  back(steps?: number): string;
  goto(step: number): string;
  /** Goes on in a new branch, and leaves the old one at the last step that it reached. */
  fork(name: string): string;
  switch(name: string): string;
  diff(a: string, b?: string): string;

  servers(): string;
  hosts(): string;
  show(actor: string): string;
  log(all?: boolean): string;
  why(server: string): string;

  /** The flavor defaults to the scenario's first. */
  boot(name: string, request?: Partial<Omit<BootRequest, 'boot'>>): string;
  delete(server: string): string;
  audit(host: string): string;
  break(host: string): string;
  repair(host: string): string;
  restart(service: string): string;
  /** Loses that item of `pending`. */
  drop(item: number): string;

  /** Samples runs from here, and moves to the first violation that it finds. */
  find(property?: string): string;
  outcomes(): string;
  /** Shrinks the last violation on the way here into a new branch, and explains it. */
  shrink(): string;

  save(file: string): string;
  /** Opens a scenario or trace in a new branch. */
  load(file: string): string;
  /** Writes the way here as an HTML page, by default into `.novarace`. */
  view(file?: string): string;
  /** Writes a vitest file that replays the way here. */
  exportTest(file: string): string;
}
