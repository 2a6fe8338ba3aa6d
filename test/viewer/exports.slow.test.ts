import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { JSDOM } from 'jsdom';
import { describe, expect, it } from 'vitest';
import { run } from '../../src/library/index.ts';
import { readTrace } from '../../src/trace/file.ts';
import { renderView } from '../../src/viewer/formats.ts';
import { renderMermaid } from '../../src/viewer/mermaid.ts';
import { renderPerfetto } from '../../src/viewer/perfetto.ts';
import { renderText } from '../../src/viewer/text.ts';
import { shown, useMermaid } from '../diagrams/mermaid.ts';
import { boot, host, SMALL, sandbox, withResident } from '../support.ts';

const HOSTILE = '</script><img src=x onerror=alert(1)>; #1';
const stored = (name) => fileURLToPath(new URL(`../formats/1/${name}`, import.meta.url));
const RACE = stored('check.json');
const race = readTrace(RACE);
const timed = readTrace(stored('run.json'));
const [violation] = race.violations;
const [staleRead] = race.diagnosis.races;

const parse = useMermaid();
const labelsOf = async (text) =>
  (await parse(text)).getMessages().flatMap(({ message }) => (typeof message === 'string' ? shown(message) : []));
const eventsOf = (trace) => JSON.parse(renderPerfetto(trace)).traceEvents;

/** A trace of one step for each `[choice, event]`. */
const traceOf = (steps, more = {}) => ({
  ...race,
  violations: [],
  diagnosis: undefined,
  choices: steps.map(([choice]) => ({ kind: 'delivery', thread: 'a', what: 'ping', ...choice })),
  events: steps.map(([, event]) => event),
  ...more,
});
const saying = (text, process = 'api') => [{}, { process, says: [{ text, weight: 'notable' }] }];
const lost = traceOf([
  saying('sends', 'conductor'),
  [
    { to: 'compute:h1/build(a#1)', fault: 'lost_messages' },
    { ...saying('is lost', 'outside')[1], sentAt: 1 },
  ],
  saying('waits', 'compute:h1'),
]);
const huge = traceOf(
  Array.from({ length: 3000 }, (_, index) => saying(`${index} ${'<;> '.repeat(80)}`, `compute:h${index % 50}`)),
  { violations: [{ ...violation, step: 2999 }] },
);

describe('the text diagram', () => {
  it('marks the race and the violation, and accounts for every step', () => {
    const text = renderText(race);
    const drawn = text.match(/^ *\d+ {2}/gm).length;
    expect(text).toContain(`Left out: ${race.events.length - drawn} routine steps.`);
    expect(drawn).toBeLessThan(race.events.length / 3);
    expect(text).toContain(`RACE: this read goes stale at step ${staleRead.second}`);
    expect(text).toContain(`RACE: changes what step ${staleRead.first} read`);
    expect(text).toContain(`VIOLATION of ${violation.property}`);
    expect(text).toContain('61  |   |   |   |   *<--o   h1 claims b, whose row now says host=h1 (sent at 31)');
  });

  it('draws a lost message towards its address', () => {
    expect(renderText(lost)).toContain('2  o-->x   is lost');
  });
});

describe('the Mermaid diagram', () => {
  it('parses, with the race, the violation and what was left out', async () => {
    const labels = await labelsOf(renderMermaid(race));
    expect(labels).toContain(`RACE: this read goes stale at step ${staleRead.second}`);
    expect(labels).toContain(`VIOLATION of ${violation.property}: ${violation.message}`);
    expect(labels.at(-1)).toMatch(/^Left out: \d+ routine steps/);
  });

  it("stays within Mermaid's size limit, and keeps the violation", async () => {
    const text = renderMermaid(huge);
    expect(text.length).toBeLessThanOrEqual(50_000);
    const labels = await labelsOf(text);
    const drawn = labels.filter((label) => /^\d+\. /.test(label)).length;
    expect(labels).toContain(`VIOLATION of ${violation.property}: ${violation.message}`);
    expect(labels.at(-1)).toContain(`lack of room: ${(3000 - drawn).toLocaleString('en-US')} other steps`);
  });

  it.each(['end', 'wrap: x', 'style a:b#c;', '%%{init: {}}%%', '$$x$$ `a` &lt;', 'a-xb->>c', '😀 "é"'])(
    'keeps %s as text, in a label and as a lane',
    async (word) => {
      const diagram = await parse(renderMermaid(traceOf([saying(word, `compute:${word}`)])));
      expect(shown(diagram.getMessages().at(-1).message)).toBe(`1. ${word}`);
      expect([...diagram.getActors().values()].map(({ description }) => shown(description))).toEqual([word]);
    },
  );

  it('draws a lost message, and a run of no steps', async () => {
    expect(renderMermaid(lost)).toContain('p0-xp1: 2. is lost');
    expect(await labelsOf(renderMermaid(lost))).toContain('2. is lost');
    expect(await labelsOf(renderMermaid(traceOf([])))).toEqual(['late-check-blame (zed): 0 steps, no violation']);
  });
});

describe('the Perfetto trace', () => {
  it.each([
    ['an untimed run', race],
    ['a timed run', timed],
    ['a run with all steps at one instant', { ...race, events: race.events.map((e) => ({ ...e, timeMs: 5 })) }],
  ])('joins disjoint slices by well-formed flows in %s', (_, trace) => {
    const events = eventsOf(trace);
    const slices = events.filter(({ ph }) => ph === 'X');
    expect(slices.map(({ args }) => args.step)).toEqual(trace.events.map((_, index) => index + 1));
    expect(slices.filter(({ ts, dur }, index) => !(dur > 0) || ts + dur >= slices[index + 1]?.ts)).toEqual([]);
    const named = events.filter(({ name }) => name === 'thread_name').map(({ tid }) => tid);
    expect(named).toEqual(expect.arrayContaining(slices.map(({ tid }) => tid)));

    const stepAround = (point) =>
      events
        .slice(0, events.indexOf(point))
        .find(({ ph, tid, ts, dur }) => ph === 'X' && tid === point.tid && ts < point.ts && point.ts < ts + dur)?.args
        .step;
    const starts = events.filter(({ ph }) => ph === 's');
    expect(new Set(starts.map(({ id }) => id).filter(Number.isInteger)).size).toBe(starts.length);
    const arrows = starts.map((start) => {
      const ends = events.filter(({ ph, id }) => ph === 'f' && id === start.id);
      expect(ends).toMatchObject([{ cat: start.cat, name: start.name, bp: 'e' }]);
      return [stepAround(start), stepAround(ends[0])];
    });
    expect(arrows).toEqual(
      trace.events.flatMap(({ sentAt, process }, index) =>
        sentAt && process !== 'outside' ? [[sentAt, index + 1]] : [],
      ),
    );
  });

  it('keeps the clock of a timed run', () => {
    const last = eventsOf(timed).findLast(({ ph }) => ph === 'X');
    expect(last.ts / 1000).toBeCloseTo(timed.events.at(-1).timeMs, 0);
  });

  it('marks the violation, and ends each counter at the outcome', () => {
    const events = eventsOf(race);
    expect(events.filter(({ cat }) => cat === 'violation')).toMatchObject([
      { ph: 'i', s: 'g', ts: (violation.step - 1) * 1000 + 400 },
    ]);
    for (const [name, { allocated, failed_builds }] of Object.entries(timed.outcome.hosts)) {
      const counter = eventsOf(timed).findLast((event) => event.ph === 'C' && event.name === name);
      expect(counter.args).toMatchObject({ ...allocated, failed_builds });
    }
  });
});

describe('novarace view', () => {
  it('keeps a hostile name as text in every format', async () => {
    const { novarace, write, folder } = sandbox();
    novarace(
      'run',
      write('s.json', { hosts: [host('h')], flavors: SMALL, steps: [boot(HOSTILE)] }),
      '--trace',
      't.json',
    );
    const trace = readTrace(join(folder, 't.json'));
    const view = (format) => renderView(trace, format);
    const sentence = `${HOSTILE} is ACTIVE on h`;
    expect(view('text')).toContain(sentence);
    expect(view('mermaid')).not.toContain('<img');
    expect(await labelsOf(view('mermaid'))).toContainEqual(expect.stringContaining(sentence));
    expect(JSON.parse(view('perfetto')).traceEvents).toContainEqual(expect.objectContaining({ name: sentence }));
    expect(view('html')).toContain('onerror=alert(1)');
    expect(new JSDOM(view('html')).window.document.querySelector('img')).toBeNull();
  });

  it.each(['html', 'text', 'mermaid', 'perfetto'])('lets no terminal escape through in %s', (format) => {
    const escapes = 'x\u001b[2J\u009b2J\u0007\r\u202ey';
    const edited = traceOf([saying(escapes, escapes)], { violations: [{ ...violation, message: escapes, step: 1 }] });
    const output = renderView(edited, format);
    expect(output).toContain('u001b');
    expect(output.match(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu)).toBeNull();
  });

  it.each([
    ['a.txt', 'novarace sequence diagram'],
    ['a.MMD', 'sequenceDiagram'],
    ['a.json', '"traceEvents"'],
    ['a', '<html'],
  ])('tells the format from %s, and replaces only its own export', (name, sign) => {
    const { novarace, write, folder } = sandbox();
    const content = () => readFileSync(join(folder, name), 'utf8');
    expect(novarace('view', stored('run.json'), '-o', name).status).toBe(0);
    expect(novarace('view', RACE, '-o', name)).toMatchObject({ status: 0, stdout: '' });
    expect(content()).toContain(sign);
    expect(content()).toContain('late-check-blame');

    write(name, readFileSync(RACE, 'utf8'));
    expect(novarace('view', name, '-o', name)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('left alone'),
    });
    expect(content()).toBe(readFileSync(RACE, 'utf8'));
  });

  it.each([
    [{ choices: race.choices.slice(1) }, 'it has 93 choices but 94 events'],
    [{ events: race.events.with(4, { process: 'api', sentAt: 5 }) }, 'events.4.sentAt is 5'],
    [{ events: race.events.with(4, { process: 'api', sentAt: 0 }) }, 'events.4.sentAt'],
    [{ diagnosis: { ...race.diagnosis, races: [{ ...staleRead, second: 95 }] } }, 'diagnosis.races.0'],
  ])('refuses damaged trace %#', (damage, cause) => {
    const { novarace, write } = sandbox();
    const { status, stdout, stderr } = novarace('view', write('bad.json', { ...race, ...damage }));
    expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
    expect(stderr).toMatch(/^bad\.json: .*\n$/);
    expect(stderr).toContain(cause);
  });

  it('loads no plugin that a trace names', () => {
    const { novarace, write } = sandbox();
    const files = [`./${write('plugin.mjs', 'process.exit(7);')}`];
    const edited = { ...timed, scenario: { ...timed.scenario, plugins: files }, plugins: { ...timed.plugins, files } };
    expect(novarace('view', write('t.json', edited), '--format', 'text').status).toBe(0);
  });
});

it("draws a down host's queue, and a subroutine within its handler", async () => {
  const path = join(sandbox().folder, 'run.json');
  const steps = [{ resize: 'a', flavor: 'large' }, { down: 'h1' }, { revert: 'a' }, { up: 'h1' }];
  await run(withResident(steps), { trace: path });
  const trace = readTrace(path);
  const { traceEvents } = JSON.parse(renderPerfetto(trace));
  const counters = traceEvents.filter(({ ph, name }) => ph === 'C' && name === 'h1').map(({ args }) => args);
  const waiting = { down: 1, queued_servers: 1, stopped_guests: 1, migrations_holding: 1 };
  expect(counters).toContainEqual(expect.objectContaining(waiting));
  expect(counters.at(-1)).toMatchObject({ down: 0, queued_servers: 0, stopped_guests: 0, migrations_holding: 0 });
  expect(traceEvents.map(({ name }) => name)).toContain(
    "h2's prepare resize of a (claim move) gets the compute_resources lock",
  );
  expect(new Set(trace.events.flatMap(({ about = [] }) => about))).toEqual(new Set(['a']));
  expect(renderText(trace)).toContain('h1 takes a message of "revert a" from its queue');
  await expect(parse(renderMermaid(trace))).resolves.toBeDefined();
});
