#!/usr/bin/env node
// Speaks the protocol of plugin_main.py without Nova. Each line of a "Python" file names one of the classes below.

import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const placesOf = (hosts, passes) => hosts.flatMap((host, place) => (passes(host) ? place : []));

const CLASSES = {
  Named: ({ hosts, options }) => ({ answer: placesOf(hosts, ({ node }) => node.name === (options.host ?? 'h2')) }),
  Reversed: ({ hosts }) => ({ answer: [...hosts.keys()].reverse() }),
  Alone: ({ hosts }) => ({ answer: placesOf(hosts, ({ node }) => !node.stats.num_proj_alpha) }),
  LoadWeigher: ({ hosts }) => ({
    answer: { values: hosts.map(({ node }) => node.columns.vcpus_used), multipliers: hosts.map(() => 2), minval: 4 },
  }),
  Drawing: ({ hosts }) => ({ answer: [...hosts.keys()], drew: true }),
  Timed: ({ hosts, shiftMs = 0 }) => ({ answer: Math.abs(shiftMs) > 1e10 ? [] : [...hosts.keys()], readClock: true }),
  FirstWins({ hosts, request, memory }) {
    memory.first ??= request.server;
    return { answer: memory.first === request.server ? [...hosts.keys()] : [0] };
  },
  Raising: () => ({
    failed: "raised KeyError: 'rack'",
    traceback: 'Traceback (most recent call last):\n  File "own.py"',
  }),
  Calling: () => ({ unsupported: 'made the database call Service.get_by_id' }),
  Ending: () => process.exit(9),
};

const copies = new Map();
const send = (reply) => console.log(`a wrapper's own line\nnovarace ${JSON.stringify(reply)}`);

function describe({ files, classes }) {
  const found = [
    ...files.flatMap((origin) =>
      readFileSync(origin, 'utf8')
        .split('\n')
        .map((name) => ({ name, origin, path: `own.${name}` })),
    ),
    ...classes.map((origin) => ({ name: origin.split('.').at(-1), origin, path: origin })),
  ];
  const unknown = found.find(({ name }) => !(name in CLASSES));
  if (unknown) return { origin: unknown.origin, unreadable: `it has no ${unknown.name}` };
  return {
    classes: found.map((each) => ({ ...each, kind: each.name.endsWith('Weigher') ? 'weigher' : 'filter' })),
    options: [{ section: 'own', name: 'host', secret: false, multi: false, refused: null }],
    digest: found.map(({ name }) => name).join(),
  };
}

send({ version: '26.2.2' });
for await (const line of createInterface(process.stdin)) {
  const [, copy, text] = /^(\d+) (.*)$/.exec(line);
  if (text === '') continue;
  const { open, question, shiftMs } = JSON.parse(text);
  if (open) {
    const options = Object.fromEntries(
      open.options.flatMap(([section, ...entry]) => (section === 'own' ? [entry] : [])),
    );
    copies.set(copy, { options, memory: {} });
    send(describe(open));
    continue;
  }
  const { decision, stages } = question;
  const { name, hosts } = stages.at(-1);
  send(
    CLASSES[name]({ ...copies.get(copy), ...decision, shiftMs, hosts: hosts.map((place) => decision.hosts[place]) }),
  );
}
