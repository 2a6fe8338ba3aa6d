// Runs the model's monitors on what Nova does.

import { TIMED_OUT } from '../../actors/copies.ts';
import { migrationOf } from '../../actors/database/migrations.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { MIGRATION } from '../../actors/move-roles.ts';
import { INSTANCE, type Row, rowOf } from '../../actors/roles.ts';
import { usageTracked } from '../../properties/invariants/moves.ts';
import { NeedWatch } from '../check/exercise.ts';
import type { Model } from '../cloud/compile.ts';
import type { Key } from '../kernel/keys.ts';
import type { Monitor } from '../kernel/system.ts';
import type { Finding } from '../search/play.ts';
import { Mirror } from './mirror.ts';
import type { Gate, NovaState } from './protocol.ts';

/** Whom the thread that has just moved was working for. */
export interface Mover {
  readonly server: string;
  readonly host: string;
}

/** A violation that is dated so is told as being there from the start. */
const START = 1;

export class Judge {
  readonly mirror: Mirror;
  /** The first violation of each property. */
  readonly findings: Finding[] = [];
  readonly goalsMet = new Set<string>();
  /** What the properties need in order to act, as far as Nova's state shows it. */
  readonly needs: NeedWatch;
  readonly #monitors: readonly Monitor<Model['env']>[];
  readonly #broken: ReadonlySet<string>;
  #state: NovaState;
  /** What the mirror was last made from, besides the state. */
  #mirrored = '';
  #step = START;

  constructor(model: Model, state: NovaState, broken: ReadonlySet<string>) {
    const { env, kernel } = model;
    this.needs = new NeedWatch(model);
    this.mirror = new Mirror(env);
    this.#monitors = kernel.system.monitors;
    this.#broken = broken;
    this.#state = state;
    this.mirror.update(state, broken, new Set());
    this.#judge((monitor) => monitor.atStart?.(this.mirror));
    this.rest();
    this.dateWith(START + 1);
  }

  /** Sets the step at which later violations are dated. Whatever Nova does comes after the start. */
  dateWith(step: number): void {
    this.#step = Math.max(step, START + 1);
  }

  /**
   * Takes in one move of Nova's: the state after it, and the facts that no state shows. The conductor is still at
   * work on the `unsettled` servers.
   */
  saw(state: NovaState | null, unsettled: ReadonlySet<string>, facts: readonly CloudFact[], mover?: Mover): void {
    const before = this.#state;
    this.#state = state ?? before;
    const mirrored = JSON.stringify([[...this.#broken], [...unsettled]]);
    // Most of Nova's calls only read.
    const { changed = [], endings = [] } = state || mirrored !== this.#mirrored ? this.#update(unsettled) : {};
    this.#mirrored = mirrored;
    for (const fact of [...facts, ...(mover ? this.#factsOnHost(before, mover) : []), ...endings]) {
      this.needs.sawFact(fact, this.mirror);
      this.#judge((monitor) => monitor.observe?.(this.mirror, fact));
    }
    for (const key of changed) {
      this.#judge((monitor) =>
        monitor.watches?.some((family) => family === key.family) ? monitor.changed?.(this.mirror, key) : undefined,
      );
    }
  }

  /** An audit that crashes leaves its tracker as it was, and so will each later one. */
  sawRaised(error: string): void {
    if (!this.mirror.env.hasMoves || !error.startsWith('audit raised') || error.endsWith(TIMED_OUT)) return;
    this.#judge(({ name }) => (name === usageTracked.name ? `an ${error}` : undefined));
  }

  /** The casts are those that wait for hosts that are down. */
  rest(casts: readonly Gate[] = []): void {
    this.saw(null, new Set(), []);
    this.mirror.queue(casts);
    this.#judge((monitor) => monitor.atRest?.(this.mirror, null));
  }

  #update(unsettled: ReadonlySet<string>): { changed: Key[]; endings: CloudFact[] } {
    const rows = new Map([...this.mirror.env.servers.keys()].map((name) => [name, rowOf(this.mirror, name)]));
    const changed = this.mirror.update(this.#state, this.#broken, unsettled);
    return { changed, endings: changed.flatMap((key) => this.#endingOf(key, rows.get(key.name))) };
  }

  #endingOf({ family, name: server }: Key, before: Row | undefined): CloudFact[] {
    if (family === MIGRATION) {
      const migration = migrationOf(this.mirror, server);
      return [{ type: 'migrationSaved', server: migration.server, migration }];
    }
    if (family !== INSTANCE) return [];
    const { status, host, fault } = rowOf(this.mirror, server);
    if (status === before?.status || before?.launched) return [];
    if (status === 'ACTIVE') return [{ type: 'activated', server, host: host ?? '' }];
    return status === 'ERROR' ? [{ type: 'failed', server, host, fault }] : [];
  }

  #factsOnHost(before: NovaState, { server, host }: Mover): CloudFact[] {
    const [was, now] = [before.hosts[host], this.#state.hosts[host]];
    if (!was || !now) return [];
    const facts: CloudFact[] = was.guests
      .filter((guest) => !now.guests.includes(guest))
      .map((guest) => ({ type: 'guestDestroyed', server: guest, host }));
    const count = now.failed_builds;
    // Nova's counter does not say why, and no monitor asks.
    if (count > was.failed_builds) facts.push({ type: 'failedBuildCounted', server, host, failure: 'driver', count });
    return facts;
  }

  #judge(check: (monitor: Monitor<Model['env']>) => string | undefined): void {
    for (const monitor of this.#monitors) {
      const message = check(monitor);
      if (message === undefined) continue;
      if (monitor.isGoal) this.goalsMet.add(monitor.name);
      else if (!this.findings.some(({ property }) => property === monitor.name)) {
        this.findings.push({ property: monitor.name, message, step: this.#step });
      }
    }
  }
}
