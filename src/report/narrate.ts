import { type Deployment, groupOf } from '../../actors/deployment.ts';
import { type CloudFact, factsOf } from '../../actors/facts.ts';
import type { Failure, InstanceFault } from '../../actors/faults.ts';
import type { OnHost } from '../../actors/messages.ts';
import { counted, listed } from '../base/words.ts';
import type { Choice } from '../kernel/choice.ts';
import { QUEUE } from '../kernel/network.ts';
import type { Step } from '../kernel/step.ts';
import { claimedOf } from '../resources/limits.ts';
import type { QuotaCount } from '../resources/quota.ts';
import { isVerb } from '../scenario/verbs.ts';
import type { Sentence } from '../trace/trace.ts';
import { type Doer, doerOf, processName } from './doer.ts';
import { fitText } from './hardware-text.ts';
import { CLIENT_TELLERS } from './narrate-client.ts';
import { HOOK_TELLERS } from './narrate-hooks.ts';
import { by, MOVE_TELLERS, toldRelease } from './narrate-moves.ts';
import { RESOURCE_TELLERS } from './narrate-resources.ts';
import { context, notable, routine } from './sentences.ts';

type Tellers = { readonly [F in CloudFact as F['type']]: (fact: F, env: Deployment, doer: Doer) => Sentence };

const REASONS: Record<Failure | 'deleted', string> = {
  claim: 'the failed claim',
  policy: 'the failed late check',
  driver: 'the driver error',
  cleanup: 'the driver error',
  timeout: 'a call that timed out',
  setup: 'a call that timed out',
  overtaken: 'its cleared task',
  activation: 'a call that timed out',
  deleted: 'its deletion',
};

const whereabouts = (placed: readonly OnHost[]): string =>
  listed(placed.map(({ server, host }) => `${server} on ${host}`));
const groupName = (env: Deployment, server: string): string => groupOf(env, server)?.name ?? '';

function faultText(fault: InstanceFault | null): string {
  if (!fault) return 'with no fault recorded';
  return `with ${fault.name}${fault.shows ? `, whose message names ${REASONS[fault.shows]}` : ''}`;
}

function quotaText({ quota, used, wanted, limit }: QuotaCount): string {
  if (limit < 0) return 'no limit applies';
  const unit = quota === 'ram' ? 'MB of ram' : quota;
  return `the project uses ${used} of ${limit} ${unit}${wanted > 0 ? ` and asks for ${wanted} more` : ''}`;
}

const TELLERS: Tellers = {
  ...MOVE_TELLERS,
  ...CLIENT_TELLERS,
  ...RESOURCE_TELLERS,
  ...HOOK_TELLERS,
  bootRequested: ({ servers }) => routine(`the API receives the boot of ${listed(servers)}`),
  bootRefused: ({ servers, refusal }) => notable(`the API rejects ${listed(servers)} with ${refusal}`),
  quotaCounted: ({ servers, recheck, count, over }) =>
    (over ? notable : context)(
      `${recheck ? 'the conductor recounts' : 'the API counts'} quota for ${listed(servers)}: ` +
        `${quotaText(count)}, so ${over ? 'it is exceeded' : 'there is room'}`,
    ),
  groupJoined: ({ servers }, env) =>
    routine(`the API adds ${listed(servers)} to group ${groupName(env, servers[0] ?? '')}`),
  groupRead({ server, members, placed }, env) {
    const start = `the conductor reads group ${groupName(env, server)} for ${server}`;
    if (!placed) return routine(`${start}: its members so far are ${listed(members)}`);
    return context(`${start}: ${placed.length > 0 ? `it finds ${whereabouts(placed)}` : 'no member has a host yet'}`);
  },
  hostInstancesRead: ({ server, host, members }) =>
    members.length > 0
      ? context(`the scheduler reads which servers are on ${host}, for ${server}: it finds ${whereabouts(members)}`)
      : routine(`the scheduler reads which servers are on ${host}, for ${server}`),
  cacheRead: ({ server, worker, members }) =>
    context(
      `for ${server}, ${worker} trusts its own lists of the hosts' servers, which show ${members.length > 0 ? whereabouts(members) : 'no member of its group'}`,
    ),
  membersCounted: ({ servers, counted: members, over }, env) =>
    (over ? notable : context)(
      `the API counts group ${groupName(env, servers[0] ?? '')} for ${listed(servers)}: it has ${counted(members, 'member')} and may have ${env.settings.quota.server_group_members}, so ${over ? 'the quota is exceeded' : 'there is room'}`,
    ),
  requestChecked: ({ server, found }) =>
    found
      ? routine(`the conductor checks that ${server} has not been deleted`)
      : context(`the conductor finds that ${server} has been deleted`),
  cleanupStopped: ({ servers }) =>
    notable(`the conductor's clean-up ends there, before it has reached ${listed(servers)}`),
  orphanCreated: ({ server }) =>
    notable(`the conductor creates the row of ${server}, which has been deleted since it checked`),
  revived: ({ server }) => notable(`the conductor publishes the row of ${server}, so the deleted server shows again`),
  savedAnyway: ({ server }) =>
    notable(`the clean-up of the build saves ${server} again, and so writes the change whose save had failed`),
  lookedUpAgain: ({ server, host }) =>
    (host === null ? routine : context)(
      `the API reads ${server} again, and sees ${host === null ? 'no host' : `host=${host}`}`,
    ),
  instancesRead: ({ server, members }, env) =>
    routine(
      `the scheduler reads which servers are on each host, for ${server}` +
        (groupName(env, server) &&
          `: it finds ${members.length > 0 ? whereabouts(members) : 'no member of its group'}`),
    ),
  ranked({ server, worker, order, seen, request, round, bounds }, env) {
    if (order.length > 0) return routine(`${worker} ranks the hosts for ${server}: ${listed(order)}`);
    const verdicts = env.ranker.explain(seen, request, round, bounds).slice(0, 3);
    const refusals = verdicts.map((each) => ('rejectedBy' in each ? `${each.rejectedBy} rejects ${each.host}` : ''));
    return notable(`${worker} finds no host for ${server}: ${refusals.join(', ')}${seen.length > 3 ? ', ...' : ''}`);
  },
  selected: ({ servers, worker, hosts, alternates }) =>
    notable(
      `${worker} chooses ${listed(servers.map((server, index) => `${hosts[index]} for ${server}`))}` +
        (alternates.length > 0 ? ` (alternates: ${listed(alternates)})` : ''),
    ),
  allocated: ({ server, host }) => routine(`Placement allocates room on ${host} to ${server}`),
  allocationRefused: ({ server, host }) => notable(`Placement refuses ${server} on ${host}, which is full by now`),
  allocationReleased: (fact, env, doer) =>
    toldRelease(fact, env, doer) ?? context(`Placement drops ${fact.server}'s allocation on ${fact.host}`),
  allocationKept({ server, host, after }) {
    const why = { policy: 'the failed late check', quota: 'the failed recount', delete: 'finding the server deleted' };
    return notable(`after ${why[after]}, nobody deletes ${server}'s allocation on ${host}`);
  },
  refreshSkipped: ({ worker, host }) =>
    context(`${worker} ignores ${host}'s latest usage, whose timestamp looks too old, and keeps its own figures`),
  forced: ({ worker, server, host, limits }) =>
    notable(
      `${worker} skips the filters for ${server}, forced onto ${host}, and sends ${limits.length > 0 ? `limits on ${listed(limits)}` : 'no limits'}`,
    ),
  claimTested({ server, host, flavor, limits, exceeded, left }) {
    const lacks = exceeded.map(
      (limit, index) => `it needs ${claimedOf(flavor)[limit]} ${limit}, and ${Math.max(left[index] ?? 0, 0)} is left`,
    );
    if (lacks.length > 0) return notable(`${host} refuses to claim ${server}: ${lacks.join('; ')}`);
    if (limits.length === 0)
      return context(`${host} accepts ${server} without testing for room, as the scheduler sent it no limits`);
    return routine(
      `${host} accepts ${server} after testing ${limits.length < 3 ? 'only ' : ''}${listed(limits)}, for which the scheduler sent limits`,
    );
  },
  retriesAbandoned: ({ server }) => notable(`${server} is out of retries, but nobody sets it to ERROR`),
  alternateClaimed: ({ server, host }) =>
    notable(`the conductor has allocated room for ${server} on its alternate, ${host}`),
  terminating: ({ server, host }) =>
    notable(`${host} starts to terminate ${server}: its guest there, then its records`),
  rowCreated: ({ server }) => routine(`${server} gets its row, and counts against quota from now on`),
  buildStarted: ({ server, host, attempt }) => routine(`${host} starts to build ${server} (attempt ${attempt})`),
  hostSet: ({ server, host }) => notable(`${host} claims ${server}, whose row now says host=${host}`),
  hostCleared: ({ server, host }, { release }) =>
    release === 'grizzly'
      ? context(`the scheduler clears ${server}'s old host, ${host}`)
      : notable(`${host} aborts its claim and clears ${server}'s host`),
  policyChecked: ({ server, host, others, passed }, env) =>
    (others.length > 0 ? notable : context)(
      `${host}'s late ${groupOf(env, server)?.policy} check of ${server} ` +
        `sees ${others.length > 0 ? whereabouts(others) : 'no other member'}, and ${passed ? 'passes' : 'fails'}`,
    ),
  spawned: ({ server, host }) => routine(`${host}'s driver spawns ${server}`),
  spawnFailed: ({ server, host, guestRemains }) =>
    notable(
      `${host}'s driver fails to spawn ${server}${guestRemains ? ', and cannot remove what it left behind' : ''}`,
    ),
  guestDestroyed: ({ server, host }, { hasMoves }) =>
    (hasMoves ? notable : context)(`${host}'s driver destroys the guest of ${server}`),
  activated: ({ server, host }) => notable(`${server} is ACTIVE on ${host}`),
  failedBuildCounted: ({ server, host, failure, count }) =>
    notable(`${host} counts ${server} as a failed build because of ${REASONS[failure]}: failed_builds is ${count}`),
  failedBuildsReset: ({ host }) => context(`${host} resets its failed_builds`),
  rescheduled: ({ server }) => context(`${server} is handed back to be rescheduled`),
  deleteOverwritten: ({ server, save }) =>
    notable(`the ${save === 'reschedule' ? save : 'set-up of the disks'} of ${server} overwrites its task "deleting"`),
  saveRefused: ({ server, gone }) =>
    notable(`a save of ${server} is refused: it is ${gone ? 'gone' : 'being deleted'}`),
  failed: ({ server, host, fault }) =>
    notable(`${server} goes to ERROR ${faultText(fault)}${host === null ? '' : `, and keeps host=${host}`}`),
  lookedUp: ({ server, host }) =>
    routine(`the API looks ${server} up to delete it, and sees ${host === null ? 'no host' : `host=${host}`}`),
  deletedByApi: ({ server, host }) =>
    notable(
      `the API deletes ${server} itself, ${host === null ? 'since it has no host' : `without telling its host, ${host}`}`,
    ),
  deleteAccepted({ server, host, restored }) {
    const rewrite = restored ? `; that save writes back the place that it had read, ${fitText(restored)}` : '';
    return notable(`the API marks ${server} "deleting" and leaves the rest to ${host}${rewrite}`);
  },
  destroyRefused: ({ server, host }) =>
    notable(`${server}'s row is not destroyed, because ${host} has claimed it since the delete read it`),
  taskCleared: ({ server }) => notable(`a save of ${server}'s build is refused: its task has been cleared`),
  destroyed: ({ server }) => context(`${server}'s row is destroyed`),
  audited: ({ host, counted: servers, moving }) =>
    notable(
      `${host}'s audit counts ${listed(servers) || 'no server'}${moving.length > 0 ? `, and keeps room for the move of ${listed(moving)}` : ''}`,
    ),
  cacheUpdated: ({ worker, host, trusted }) =>
    routine(`${worker} ${trusted ? 'updates' : 'reloads'} its list of the servers on ${host}`),
  statusSet: ({ host, disabled }) => notable(`${host} is ${disabled ? 'disabled' : 'enabled'}`),
  driverSet: ({ host, broken }) => notable(`${host}'s driver ${broken ? 'breaks' : 'is repaired'}`),
  crashed: ({ host }) => notable(`${host} dies`),
  expired: ({ host }) => notable(`${host}'s last heartbeat is too old, so it counts as down`),
  restarted: ({ service }) =>
    notable(
      `${service === 'scheduler' || service === 'conductor' ? 'the ' : ''}${service} restarts and loses its memory`,
    ),
};

export function faultInjected({ fault, what, option, thread, to }: Choice): string | undefined {
  if (fault === 'lost_messages') return `the message ${what}${to ? ` to ${processName(to)}` : ''} is lost`;
  if (fault === 'timeouts') return `the call ${what} times out, while its work goes on`;
  if (fault === 'cut_calls')
    return `the restart of the conductor cuts off ${option === 'cut off' ? '' : 'the reply to '}the call ${what}`;
  // The thread of a build is its server, and that of a move is its request.
  const isMove = isVerb(doerOf({ thread }).verb ?? '');
  if (fault === 'spawn_failures') return `the spawn ${isMove ? `for "${thread}"` : `of ${thread}`} fails`;
  if (fault === 'cleanup_failures') return `the clean-up after "${thread}" fails`;
  if (fault === 'driver_errors') return `the driver's ${what} for ${thread} fails`;
  return fault && option;
}

/** The types of the notable facts of a step. */
export function notableIn(choice: Choice, step: Step, env: Deployment): string[] {
  const doer = doerOf(choice);
  return factsOf(step).flatMap((fact) =>
    TELLERS[fact.type](fact as never, env, doer).weight === 'notable' ? fact.type : [],
  );
}

/** What one step did, in the words of the domain. */
export function narrate(choice: Choice, step: Step, env: Deployment): Sentence[] {
  const told = factsOf(step).map((fact) => TELLERS[fact.type](fact as never, env, doerOf(choice)));
  if (choice.from === QUEUE)
    told.unshift(context(`${processName(choice.to ?? '')} takes a message of "${choice.thread}" from its queue`));
  if (choice.what === 'timeout' && (told.length === 0 || env.hasMoves))
    told.unshift(context(`${by(doerOf(choice))} gets no answer to its call, and gives up waiting`));
  if (!choice.fault) return told;
  if (choice.fault === 'lost_messages' || choice.fault === 'timeouts' || choice.fault === 'cut_calls') {
    return [notable(`${faultInjected(choice)} (injected)`), ...told];
  }
  const [first = notable(faultInjected(choice) ?? ''), ...rest] = told;
  return [{ ...first, text: `${first.text} (injected)` }, ...rest];
}
