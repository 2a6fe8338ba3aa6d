import type { Move, Pending, PendingKind } from './pending.ts';

/**
 * A move by what it means, so that it can be found again in a changed model. An actor is named by its process,
 * its role and its subject, such as `h1/build(a#2)`.
 */
export interface Choice {
  readonly kind: PendingKind;
  readonly thread: string;
  readonly what: string;
  readonly from?: string;
  readonly to?: string;
  /** The worker that took it, the option picked, or the fault injected. */
  readonly option?: string;
  /** The budget that paid, if the option is a fault. */
  readonly fault?: string;
  /** Counts from the oldest, when several items of this name were in flight. */
  readonly occurrence?: number;
}

type Name = Pick<Choice, 'kind' | 'thread' | 'what' | 'from' | 'to'>;

export function sameName(a: Name, b: Name): boolean {
  return (
    a.what === b.what &&
    a.thread === b.thread &&
    a.kind === b.kind &&
    (a.to ?? '') === (b.to ?? '') &&
    (a.from ?? '') === (b.from ?? '')
  );
}

/** Names a move, given the list that holds its item. */
export function choiceOf({ pending, option }: Move, among: readonly Pending[]): Choice {
  let occurrence = 1;
  for (const item of among) {
    if (item === pending) break;
    if (sameName(item, pending)) occurrence++;
  }
  const { kind, thread, what, from, to } = pending;
  return {
    kind,
    thread,
    what,
    ...(from && { from }),
    ...(to && { to }),
    ...(option.label && { option: option.label }),
    ...(option.budget && { fault: option.budget }),
    ...(occurrence > 1 && { occurrence }),
  };
}

export function findPending(choice: Choice, among: readonly Pending[]): Pending | undefined {
  const namesakes = among.filter((item) => sameName(item, choice));
  return namesakes[(choice.occurrence ?? 1) - 1] ?? namesakes[0];
}
