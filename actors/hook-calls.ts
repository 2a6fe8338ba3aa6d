// A plugin's hooks as the actors call them. Each is a pure function of its arguments, what it reads and its choices.

import type { View } from '../src/kernel/effects.ts';
import type { HostView, RequestView } from '../src/nova/views.ts';

export interface MadeChoice {
  readonly options: readonly string[];
  readonly picked: string;
}

export interface Turn {
  /** The stored value as JSON text. */
  read(key: string): string | null;
  readonly choices: readonly MadeChoice[];
}

export type Write = readonly [key: string, json: string | null];

/** A hook that comes to a choice which has not been made is dropped, and called again once that is made. */
export type Attempt<Result> =
  | { readonly result: Result; readonly reads: readonly Write[]; readonly writes: readonly Write[] }
  /** `kept` is how many of the choices still had the options that they were made among. */
  | { readonly asks: readonly string[]; readonly kept: number };

export interface Hooks {
  readonly admit?: (host: HostView, request: RequestView, turn: Turn) => Attempt<boolean>;
  readonly withdraw?: (host: HostView, request: RequestView, turn: Turn) => Attempt<null>;
  readonly alternates?: (hosts: readonly string[], request: RequestView, turn: Turn) => Attempt<readonly string[]>;
  readonly lateChecks: ReadonlyMap<string, (host: HostView, request: RequestView, view: View) => boolean>;
}

export const NO_HOOKS: Hooks = { lateChecks: new Map() };

/** The name of the late check that takes the place of Nova's own. */
export const GROUP_CHECK = 'group';

export type HookCall =
  | { readonly hook: 'admit' | 'withdraw'; readonly host: HostView; readonly request: RequestView }
  | { readonly hook: 'alternates'; readonly hosts: readonly string[]; readonly request: RequestView };

export type HookReply =
  | { readonly type: 'admitted' }
  | { readonly type: 'turnedAway' }
  | { readonly type: 'withdrawn' }
  | { readonly type: 'alternates'; readonly hosts: readonly string[] };

type OnHost = { readonly server: string; readonly host: string };
type Access = { readonly reads: readonly Write[]; readonly writes: readonly Write[] };

export type HookFact =
  | ({ readonly type: 'admitAnswered'; readonly isAdmitted: boolean } & OnHost & Access)
  | ({ readonly type: 'admissionWithdrawn' } & OnHost & Access)
  | ({ readonly type: 'alternatesChosen'; readonly server: string; readonly hosts: readonly string[] } & Access)
  | { readonly type: 'hookChose'; readonly server: string; readonly hook: HookCall['hook']; readonly option: string }
  | ({
      readonly type: 'ownCheckMade';
      readonly name: string;
      readonly passed: boolean;
      /** The other servers of its group, or all others if it has none, that have a host. */
      readonly others: readonly OnHost[];
    } & OnHost);
