// Runs the transcripts in README.md and docs/*.md.
//
// In a `console` block, a line that starts with `$ novarace` or `$ npx novarace` is run, in one empty folder for each
// page. It must not exit with 2, for bad input. What follows it, if anything, is its standard output and error.
// Lines such as `main:1> step` are typed into the page's latest `novarace repl`, also
// from a later block, and their prompts are compared too. Other `$` lines are not run. A command with `--nova` is
// left to `npm run test:nova`, and a long simulation to `npm run test:slow`.
//
// A line of only `...` stands for any number of lines, and `...` within a line for any text. Timings, rates and the
// digests in traces' names match any other, and a command that names a trace gets the one that was really written.
//
// `npm run test:slow -- test/docs --update` replaces each output that no longer matches with today's, in full, so
// put back any `...` and read the prose around it. It runs the built program: `npm run build` first.

import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { MAIN, sandbox } from '../support.ts';
import { PAGES, ROOT, read } from './pages.ts';

const CONSOLE_BLOCK = /(?<=^```console\n)[\s\S]*?(?=^```$)/gm;
const NOVARACE = /^\$ (?:npx )?novarace\b/;
const ON_NOVA = /^\$ (?:npx )?novarace .*--nova\b/m;
const LONG = /^\$ novarace simulate docs\/sample-(?:burst|uneven)\.yaml/;
const PROMPT = /^\S+:\d+> /;
const BEFORE_COMMAND = /^(?=\$ |\S+:\d+> )/m;
const DIGEST = /\.[0-9a-f]{6}(?=\.json)/g;
const TIMING = /\b\d[\d,.]* ?(?:ms|s|(?:runs|states|steps)(?:\/s| a second))\b/g;

const steady = (text) => text.replace(DIGEST, '.DIGEST').replace(TIMING, 'TIME').replace(/ +$/gm, '');

export function matches(shown, actual) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const patternOf = (line) => (line.trim() === '...' ? '(?:.*\n)*' : `${line.split('...').map(literal).join('.*')}\n`);
  const pattern = steady(shown).trimEnd().split('\n').map(patternOf).join('');
  return new RegExp(`^${pattern}$`).test(`${steady(actual).trimEnd()}\n`);
}

function withRealTraces(command, folder) {
  return command.replace(/\S+\.[0-9a-f]{6}\.json/g, (path) => {
    const paths = readdirSync(join(folder, dirname(path))).map((name) => `${dirname(path)}/${name}`);
    return paths.find((real) => steady(real) === steady(path)) ?? path;
  });
}

function run(line, input, folder) {
  const command = withRealTraces(line, folder).replace(NOVARACE, () => `"${process.execPath}" "${MAIN}"`);
  // One file for both streams keeps them in the order in which a terminal shows them.
  const log = join(folder, '.output');
  const output = openSync(log, 'w');
  const { status } = spawnSync(command, {
    shell: true,
    cwd: folder,
    env: { ...process.env, COLUMNS: '' },
    input,
    stdio: ['pipe', output, output],
  });
  closeSync(output);
  expect(status, `${line}\n${read(log)}`).not.toBe(2);
  expect(read(log), 'a crash is no transcript').not.toMatch(/^ {4}at .*:\d+:\d+\)?$/m);
  return read(log);
}

/** Each entry is a command's line with its output. Gives the same entries as they are today. */
function entriesToday(entries, folder, withNova, long) {
  const today = [...entries];
  for (const [at, entry] of entries.entries()) {
    if (!NOVARACE.test(entry) || (ON_NOVA.test(entry) && !withNova) || LONG.test(entry) !== long) continue;
    const [line] = entry.split('\n');
    const nextRun = entries.findIndex((later, index) => index > at && NOVARACE.test(later));
    const typed = [...entries.keys()]
      .slice(at, nextRun < 0 ? undefined : nextRun)
      .filter((n) => PROMPT.test(entries[n]));
    const input = typed.map((index) => `${entries[index].split('\n')[0].replace(PROMPT, '')}\n`).join('');
    const [own, ...answers] = `${line}\n${run(line, input, folder)}`.split(/^(?=\S+:\d+> )/m);
    expect(answers, line).toHaveLength(typed.length);
    if (entry.trim() !== line) today[at] = own;
    for (const [nth, index] of typed.entries()) today[index] = answers[nth];
  }
  return today;
}

const pagesWith = (pattern) => PAGES.filter((page) => pattern.test(read(join(ROOT, page))));
export const PAGES_WITH_COMMANDS = pagesWith(new RegExp(NOVARACE, 'm'));
export const PAGES_ON_NOVA = pagesWith(ON_NOVA);

export async function expectCurrent(page, { withNova = false, long = false } = {}) {
  const { folder } = sandbox();
  for (const shipped of ['scenarios', 'docs']) symlinkSync(join(ROOT, shipped), join(folder, shipped), 'junction');
  const text = read(join(ROOT, page));
  const entries = (text.match(CONSOLE_BLOCK) ?? []).flatMap((block) => block.split(BEFORE_COMMAND));
  const today = entriesToday(entries, folder, withNova, long);
  const refresh = (entry) => {
    const actual = today.shift();
    return matches(entry, actual) ? entry : actual;
  };
  const current = text.replace(CONSOLE_BLOCK, (block) => block.split(BEFORE_COMMAND).map(refresh).join(''));
  await expect(current).toMatchFileSnapshot(join(ROOT, page));
}
