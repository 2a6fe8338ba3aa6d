/**
 * Why a build attempt failed. `cleanup` is a driver failure that also left its guest behind. The next three are calls
 * to the conductor that timed out: one that Nova retries after, a save while networks and disks are set up, and the
 * last save of a build. `overtaken` is a save before or after the spawn that finds its task cleared by someone else.
 */
export type Failure = 'claim' | 'policy' | 'driver' | 'cleanup' | 'timeout' | 'setup' | 'activation' | 'overtaken';

export interface InstanceFault {
  /** The class of Nova's exception. */
  readonly name: string;
  /** The failure that the fault's text shows, if any. */
  readonly shows: Failure | null;
  /** It was recorded because the save of a build's own fault had timed out. */
  readonly isSecond?: true;
}

/** An exception with which a tracker refuses to pin or to free CPUs. */
export interface PinningFailure {
  readonly error: string;
  readonly server: string;
  readonly pins: readonly number[];
  /** For an audit, the other servers that it has counted on those CPUs. */
  readonly others: readonly string[];
}
