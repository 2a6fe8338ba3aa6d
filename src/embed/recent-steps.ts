import type { CloudView } from '../../actors/deployment.ts';
import { counted } from '../base/words.ts';
import { tracedHost } from '../cloud/read-outcome.ts';
import { Teller, takerOf } from '../cloud/tracing.ts';
import { type Choice, choiceOf } from '../kernel/choice.ts';
import { rest } from '../kernel/network.ts';
import { type Option, OUTSIDE, type Pending } from '../kernel/pending.ts';
import type { Violation } from '../kernel/system.ts';
import type { Entry } from '../search/record.ts';
import type { Trace, TracedHost, TraceEvent, TraceViolation } from '../trace/trace.ts';

interface Kept {
  readonly choice: Choice;
  /** Its `sentAt` counts from the cloud's start. */
  readonly event: TraceEvent;
  readonly violations: readonly Violation[];
}

const START = rest(0);

/** The latest steps of a live cloud, in words, since no replay can tell them later. */
export class RecentSteps {
  readonly #most: number;
  readonly #teller = new Teller();
  /** By number, oldest first. */
  readonly #kept = new Map<number, Kept>();
  readonly #senders = new WeakMap<Pending, number>();
  /** As they were before the oldest step. */
  readonly #servers = new Map<string, NonNullable<TraceEvent['servers']>[number]>();
  readonly #hosts = new Map<string, TracedHost>();
  dropped = 0;

  constructor(most: number) {
    this.#most = most;
  }

  saw(view: CloudView, entry: Omit<Entry, 'sentBy'>, violations: readonly Violation[]): void {
    const { choice, move, step } = entry;
    const number = this.dropped + this.#kept.size + 1;
    const event = {
      process: takerOf(move),
      sentAt: this.#senders.get(move.pending),
      ...this.#teller.tell(view, entry),
    };
    for (const item of step.sent) this.#senders.set(item, number);
    if (this.#kept.set(number, { choice, event, violations }).size <= this.#most) return;
    const { servers = [], hosts = [] } = (this.#kept.get(++this.dropped) as Kept).event;
    this.#kept.delete(this.dropped);
    for (const server of servers) this.#servers.set(server.name, server);
    for (const host of hosts) this.#hosts.set(host.name, host);
  }

  addHost(view: CloudView, host: string): void {
    this.#hosts.set(host, tracedHost(view, host));
  }

  forget(servers: ReadonlySet<string>): void {
    for (const server of servers) {
      this.#servers.delete(server);
      this.#teller.forget(server);
    }
  }

  /** The first step stands for all that were dropped, and has the state that they left. */
  told(): Pick<Trace, 'dropped' | 'violations' | 'choices' | 'events'> {
    const { dropped } = this;
    const choices = [choiceOf({ pending: START, option: START.options[0] as Option }, [])];
    const events: TraceEvent[] = [
      {
        process: OUTSIDE,
        says: [{ text: `the record has dropped ${counted(dropped, 'earlier step')}`, weight: 'notable' }],
        servers: [...this.#servers.values()],
        hosts: [...this.#hosts.values()],
      },
    ];
    const firsts = new Map<string, TraceViolation>();
    for (const { choice, event, violations } of this.#kept.values()) {
      const { sentAt = 0, ...rest } = event;
      choices.push(choice);
      const step = events.push({ ...rest, ...(sentAt > dropped && { sentAt: sentAt - dropped + 1 }) });
      for (const { property, message } of violations)
        if (!firsts.has(property)) firsts.set(property, { property, message, step });
    }
    return structuredClone({ dropped, violations: [...firsts.values()], choices, events });
  }
}
