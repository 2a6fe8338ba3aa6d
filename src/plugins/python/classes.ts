// A user's Python filters and weighers, as a ranker calls them.

import { revisionOf, type Topology } from '../../nova/topology.ts';
import type { HostView, RequestView } from '../../nova/views.ts';
import type { ClassDecision, RankingClasses } from '../../ranking/classes.ts';
import type { Assessment } from '../../ranking/weighers/weigher.ts';
import { ORDERS } from '../memory.ts';
import { Channel } from './channel.ts';
import { Copy, type Opening } from './copy.ts';
import { ClassGuard, type Cloud, FEW_SAMPLES } from './guard.ts';
import type { Description, Kind, Setting, Sources } from './protocol.ts';
import { decisionText, fleetOf, settingsOf } from './views.ts';

const MOST_CLOUDS = 64;
const MOST_REMEMBERED_CHARACTERS = 64_000_000;

export class PythonClasses {
  /** A release or an interpreter, as the user gave it. */
  readonly python: string;
  readonly sources: Sources;
  readonly description: Description;
  readonly #guards = new Map<string, ClassGuard>();
  /** By the text of their options and fleet. Each has a copy of its own, in which a cache of lookups stays true. */
  readonly #clouds = new Map<string, Cloud>();
  #remembered = 0;

  /** Runs the top level of the code, which may read the options. */
  constructor(python: string, sources: Sources, options: readonly Setting[]) {
    this.python = python;
    this.sources = sources;
    this.description = new Copy(python, { ...sources, options }).describe();
    for (const own of this.description.classes) this.#guards.set(`${own.kind} ${own.name}`, new ClassGuard(own));
  }

  /** Equal for the same code under the same Nova. */
  get identity(): string {
    return `${Channel.to(this.python).version} ${this.description.digest}`;
  }

  rankingFor(topology: Topology): RankingClasses {
    let known: { readonly revision: number; readonly cloud: Cloud } | undefined;
    const cloud = (): Cloud => {
      const revision = revisionOf(topology);
      if (known?.revision !== revision) known = { revision, cloud: this.#cloudOf(topology) };
      return known.cloud;
    };
    const namesOf = (wanted: Kind): Map<string, boolean> =>
      new Map(
        this.description.classes.flatMap(({ kind, name, origin }) =>
          kind === wanted ? [[name, this.sources.files.includes(origin)]] : [],
        ),
      );
    return {
      filters: namesOf('filter'),
      weighers: namesOf('weigher'),
      begin: (request, round) => this.#decision(topology, cloud(), request, round),
    };
  }

  /** Throws if a class's answers depend on more than its arguments. */
  verify(): void {
    const guards = [...this.#guards.values()];
    if (!guards.some((guard) => guard.hasNewSamples)) return;
    for (const guard of guards) guard.repeatSamples();
    for (const [index, order] of ORDERS.entries()) {
      // The first two put the losers to an earlier caller first. The others are only shuffles.
      const most = index < 2 ? Infinity : FEW_SAMPLES;
      const copies = new Map<Opening, Copy>();
      const copyFor = ({ opening }: Cloud): Copy => {
        if (!copies.has(opening)) copies.set(opening, new Copy(this.python, opening));
        return copies.get(opening) as Copy;
      };
      try {
        // One class may read what another has stored.
        for (const guard of guards.reverse()) guard.compareWith(copyFor, order, most);
      } finally {
        for (const copy of copies.values()) copy.end();
      }
    }
  }

  #cloudOf(topology: Topology): Cloud {
    const opening = {
      ...this.sources,
      options: settingsOf(topology.settings, topology.plugin_config),
      fleet: fleetOf(topology),
    };
    const key = JSON.stringify(opening);
    const cloud = this.#clouds.get(key) ?? { opening, copy: new Copy(this.python, opening), answers: new Map() };
    this.#clouds.delete(key);
    this.#clouds.set(key, cloud);
    for (const [oldest, { answers }] of [...this.#clouds].slice(0, -MOST_CLOUDS)) {
      answers.clear();
      this.#clouds.delete(oldest);
    }
    return cloud;
  }

  #decision(topology: Topology, cloud: Cloud, request: RequestView, round: number): ClassDecision {
    const stages: string[] = [];
    let first: { readonly text: string; readonly places: ReadonlyMap<HostView, number> } | undefined;
    const ask = (kind: Kind, name: string, hosts: readonly HostView[], totals: Iterable<number> = []): unknown => {
      first ??= {
        text: decisionText(topology, hosts, request, round),
        places: new Map(hosts.map((host, place) => [host, place])),
      };
      const { text, places } = first;
      stages.push(JSON.stringify({ kind, name, hosts: hosts.map((host) => places.get(host)), totals: [...totals] }));
      const question = `{"decision":${text},"stages":[${stages.join()}]}`;
      let answer = cloud.answers.get(question);
      if (answer === undefined) {
        answer = (this.#guards.get(`${kind} ${name}`) as ClassGuard).call({ cloud, question, hosts, request });
        this.#remember(cloud, question, answer);
      }
      return answer;
    };
    return {
      sift: (name, hosts) => (ask('filter', name, hosts) as number[]).map((place) => hosts[place] as HostView),
      assess: (name, hosts, totals) => ask('weigher', name, hosts, totals) as Assessment,
    };
  }

  #remember(cloud: Cloud, question: string, answer: unknown): void {
    this.#remembered += question.length;
    if (this.#remembered > MOST_REMEMBERED_CHARACTERS) {
      for (const { answers } of [cloud, ...this.#clouds.values()]) answers.clear();
      this.#remembered = question.length;
    }
    cloud.answers.set(question, answer);
  }
}
