import type { Role } from '../../src/kernel/roles.ts';
import type { Machine } from '../../src/kernel/statechart.ts';
import { lifeMachine } from '../compute/life.ts';
import { migrationMachine } from '../database/migration.ts';
import type * as roles from '../move-roles.ts';
import { finishDeleteMachine } from './api/finish-delete.ts';
import { moveMachine } from './api/move.ts';
import { coldMoveMachine } from './cold/conduct.ts';
import { confirmMachine } from './cold/confirm.ts';
import { finishResizeMachine } from './cold/finish.ts';
import { finishRevertMachine } from './cold/finish-revert.ts';
import { leaveSourceMachine } from './cold/leave.ts';
import { prepareResizeMachine } from './cold/prepare.ts';
import { revertMachine } from './cold/revert.ts';
import { evacuateMachine } from './evacuation/conduct.ts';
import { rebuildMachine } from './evacuation/rebuild.ts';
import { recountMachine } from './host/recount.ts';
import { resumeDeleteMachine } from './host/resume-delete.ts';
import { startUpMachine } from './host/start-up.ts';
import { checkDestinationMachine, checkSourceMachine } from './live/check-destination.ts';
import { liveMoveMachine } from './live/conduct.ts';
import { dropLiveClaimMachine, finishLiveMachine, prepareLiveMachine } from './live/destination.ts';
import { migrateLiveMachine } from './live/source.ts';
import { unshelveMachine } from './shelving/conduct.ts';
import { respawnMachine } from './shelving/respawn.ts';
import { shelveMachine } from './shelving/shelve.ts';
import { claimMoveMachine } from './subroutines/claim-move.ts';
import { lateCheckMachine } from './subroutines/late-check.ts';
import { reallocateMachine } from './subroutines/reallocate.ts';
import { releaseMoveMachine } from './subroutines/release-move.ts';
import { unwindMachine } from './subroutines/unwind.ts';
import { updateUsageMachine } from './subroutines/update-usage.ts';

type Declared = Extract<(typeof roles)[keyof typeof roles], Role>;

/** A machine for every role that only a scenario with moves has. */
export const MOVE_MACHINES = {
  migration: migrationMachine,
  life: lifeMachine,
  move: moveMachine,
  coldMove: coldMoveMachine,
  prepareResize: prepareResizeMachine,
  leaveSource: leaveSourceMachine,
  finishResize: finishResizeMachine,
  confirm: confirmMachine,
  revert: revertMachine,
  finishRevert: finishRevertMachine,
  liveMove: liveMoveMachine,
  checkDestination: checkDestinationMachine,
  checkSource: checkSourceMachine,
  migrateLive: migrateLiveMachine,
  prepareLive: prepareLiveMachine,
  finishLive: finishLiveMachine,
  dropLiveClaim: dropLiveClaimMachine,
  evacuate: evacuateMachine,
  rebuild: rebuildMachine,
  shelve: shelveMachine,
  unshelve: unshelveMachine,
  respawn: respawnMachine,
  startUp: startUpMachine,
  finishDelete: finishDeleteMachine,
  unwind: unwindMachine,
  reallocate: reallocateMachine,
  lateCheck: lateCheckMachine,
  claimMove: claimMoveMachine,
  releaseMove: releaseMoveMachine,
  updateUsage: updateUsageMachine,
  recount: recountMachine,
  resumeDelete: resumeDeleteMachine,
} satisfies { readonly [R in Declared as R['name']]: Machine<R> };
