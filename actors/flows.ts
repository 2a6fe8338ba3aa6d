import type { Era } from '../src/nova/releases.ts';
import type { Failure } from './messages.ts';

/** Where the eras part ways within a chart that they share. The charts' guards read these. */
export interface Flow {
  /** Who takes a new or a failed build, and asks for a host. */
  readonly dispatcher: 'conductor' | 'scheduler';
  /** Whether a group is refused unless its filter or weigher is configured. */
  readonly checksPolicySupport: boolean;
  readonly retriesForcedHost: boolean;
  /** Whether a multi-create that does not fit keeps the hosts that it found. */
  readonly settlesForSome: boolean;
  /** Otherwise the row keeps its host until the next one is chosen. */
  readonly abortClearsHost: boolean;
  /** Whether a build's last save is within its claim, so that a refusal aborts the claim. */
  readonly activatesWithinClaim: boolean;
  readonly countsFailedBuilds: boolean;
  /** Whether a compute that starts clears up the builds and deletes that were cut short. */
  readonly recoversAtStartup: boolean;
  /** The exception of an attempt that cannot be rescheduled. */
  readonly buildFaults: Readonly<Record<Failure, string>>;
  readonly outOfAttempts: { readonly fault: string; readonly quotesLastError: boolean };
}

const zed: Flow = {
  dispatcher: 'conductor',
  checksPolicySupport: true,
  retriesForcedHost: false,
  settlesForSome: false,
  abortClearsHost: true,
  activatesWithinClaim: false,
  countsFailedBuilds: true,
  recoversAtStartup: true,
  buildFaults: {
    claim: 'RescheduledException',
    policy: 'RescheduledException',
    driver: 'RescheduledException',
    cleanup: 'BuildAbortException',
  },
  outOfAttempts: { fault: 'MaxRetriesExceeded', quotesLastError: true },
};

const grizzly: Flow = {
  dispatcher: 'scheduler',
  checksPolicySupport: false,
  retriesForcedHost: true,
  settlesForSome: true,
  abortClearsHost: false,
  activatesWithinClaim: true,
  countsFailedBuilds: false,
  recoversAtStartup: false,
  buildFaults: {
    claim: 'ComputeResourcesUnavailable',
    policy: 'RescheduledException',
    driver: 'RuntimeError',
    cleanup: 'RuntimeError',
  },
  outOfAttempts: { fault: 'NoValidHost', quotesLastError: false },
};

export const FLOWS: Readonly<Record<Era, Flow>> = { grizzly, mitaka: { ...zed, countsFailedBuilds: false }, zed };
