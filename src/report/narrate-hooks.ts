import type { HookFact, Write } from '../../actors/hook-calls.ts';
import { listed } from '../base/words.ts';
import type { Sentence } from '../trace/trace.ts';
import { context, notable } from './sentences.ts';

const LONGEST_VALUE = 60;

const valueText = (json: string): string => (json.length > LONGEST_VALUE ? `${json.slice(0, LONGEST_VALUE)}...` : json);

function accessText({ reads, writes }: Record<'reads' | 'writes', readonly Write[]>): string {
  const read = reads.map(([key, json]) => `${key} ${json === null ? 'unset' : `= ${valueText(json)}`}`);
  const written = writes.map(([key, json]) => (json === null ? `unsets ${key}` : `sets ${key} = ${valueText(json)}`));
  const parts = [
    ...(read.length > 0 ? [`finds ${listed(read, 4)}`] : []),
    ...(written.length > 0 ? [listed(written, 4)] : []),
  ];
  return parts.length > 0 ? `: it ${parts.join(', and ')}` : '';
}

export const HOOK_TELLERS: { readonly [F in HookFact as F['type']]: (fact: F) => Sentence } = {
  admitAnswered: (fact) =>
    notable(
      `the plugin ${fact.isAdmitted ? `admits ${fact.server} to` : `turns ${fact.server} away from`} ${fact.host}${accessText(fact)}`,
    ),
  admissionWithdrawn: (fact) => notable(`the plugin withdraws ${fact.server} from ${fact.host}${accessText(fact)}`),
  alternatesChosen: (fact) =>
    context(
      `the plugin gives ${fact.server} ${fact.hosts.length > 0 ? `the alternates ${listed(fact.hosts)}` : 'no alternate'}${accessText(fact)}`,
    ),
  hookChose: ({ server, hook, option }) => context(`the plugin's ${hook} chooses ${valueText(option)} for ${server}`),
  ownCheckMade({ server, host, name, passed, others }) {
    const seen = listed(others.map((other) => `${other.server} on ${other.host}`)) || 'no other server on a host';
    return (others.length > 0 || !passed ? notable : context)(
      `${host}'s late check ${name} of ${server} ${passed ? 'passes' : 'fails'}, with ${seen}`,
    );
  },
};
