// Follows each move of a run from its request to its end, as its user would see it.

import { settledAs } from '../../actors/client/watching.ts';
import type { MoveVerb } from '../../actors/copies.ts';
import type { CloudView } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';

export interface LoggedMove {
  readonly server: string;
  readonly verb: MoveVerb;
  /** The request's thread, in which all its work is done. */
  readonly thread: string;
  readonly requestedMs: number;
  isAccepted?: true;
  /** The error with which the API answered. */
  refusal?: string;
  /** The name of its record, if it has one. */
  migration?: string;
  /** The first thing that went wrong in it, which need not have been its end. */
  error?: string;
  /** When it was refused, or its server settled. */
  endedMs?: number;
  /** The status in which its server settled. */
  status?: string;
}

export class MoveLog {
  moves: LoggedMove[] = [];
  readonly #byServer = new Map<string, LoggedMove[]>();

  /** Oldest first. */
  of(server: string): readonly LoggedMove[] {
    return this.#byServer.get(server) ?? [];
  }

  forget(servers: ReadonlySet<string>): void {
    for (const server of servers) this.#byServer.delete(server);
    this.moves = this.moves.filter(({ server }) => !servers.has(server));
  }

  /** The view is of the world after the step. */
  saw(thread: string, facts: readonly CloudFact[], view: CloudView, nowMs: number): void {
    for (const fact of facts) this.#note(thread, fact, nowMs);
    for (const fact of facts) {
      for (const move of 'server' in fact ? this.of(fact.server) : []) {
        if (!move.isAccepted || move.endedMs !== undefined) continue;
        move.status = settledAs(view, move.server, move.verb);
        if (move.status !== undefined) move.endedMs = nowMs;
      }
    }
  }

  #note(thread: string, fact: CloudFact, nowMs: number): void {
    if (!('server' in fact)) return;
    const { server } = fact;
    if (fact.type === 'moveRequested') {
      const move = { server, verb: fact.verb, thread, requestedMs: nowMs };
      this.moves.push(move);
      this.#byServer.set(server, [...this.of(server), move]);
    }
    const own = this.of(server).filter((move) => move.thread === thread && move.refusal === undefined);
    const [unanswered, accepted] = [own.find((move) => !move.isAccepted), own.findLast((move) => move.isAccepted)];
    if (fact.type === 'moveAccepted' && unanswered) unanswered.isAccepted = true;
    if (fact.type === 'requestRefused' && unanswered)
      Object.assign(unanswered, { refusal: fact.error, endedMs: nowMs });
    if (fact.type === 'migrationCreated') {
      // The API makes an evacuation's record before it answers.
      const move = fact.migration.type === 'evacuation' ? unanswered : accepted;
      if (move) move.migration ??= fact.migration.name;
    }
    if (fact.type === 'faultRecorded' && accepted) accepted.error ??= fact.error;
  }
}
