import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import picocolors from 'picocolors';
import { writeFileAtomically } from '../base/files.ts';
import { printable } from '../base/printable.ts';
import { PluginError } from '../plugins/plugin.ts';
import { runCommand } from './commands.ts';
import { complete } from './completion.ts';
import { fitted, type Reply, reply } from './reply.ts';
import type { Session } from './session.ts';

const HISTORY_LINES = 500;

function historyFile(): string {
  return process.env.NOVARACE_HISTORY ?? join(homedir(), '.novarace_history');
}

/** History is a convenience, so a home folder that cannot be read or written is no error. */
function quietly<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

type Colours = ReturnType<typeof picocolors.createColors>;

function coloured(text: string, { green, red, yellow, dim, bold }: Colours): string {
  return text
    .replace(/\bACTIVE\b/g, green)
    .replace(/\b(ERROR|REJECTED|NOT_CREATED|PINNED TWICE)\b|\bfails$/gm, red)
    .replace(/\bBUILD\b|\(held\)|<- .*$/gm, yellow)
    .replace(/^\S+ is violated:/gm, (match) => bold(red(match)))
    .replace(/^ +\(.* folded.*\)$/gm, dim);
}

/**
 * Reads commands until `quit` or the end of the input. From a pipe it echoes each, so that the output is a
 * transcript. Returns whether a plugin failed.
 */
export async function runShell(session: Session): Promise<boolean> {
  const { stdin, stdout, stderr } = process;
  const terminal = Boolean(stdin.isTTY && stdout.isTTY);
  const colours = picocolors.createColors(
    Boolean(stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  );
  const promptText = (): string => printable(`${session.branch}:${session.position}> `);
  const say = (answer: Reply): unknown => answer.text !== '' && stdout.write(`${coloured(fitted(answer), colours)}\n`);
  const history = terminal ? quietly(() => readFileSync(historyFile(), 'utf8').split('\n').filter(Boolean)) : undefined;
  const completer = (line: string): [string[], string] => complete(session, line);
  const lines = createInterface({
    input: stdin,
    ...(terminal && { output: stdout, completer }),
    terminal,
    history,
    historySize: HISTORY_LINES,
  });
  const prompt = (): void => {
    lines.setPrompt(colours.cyan(promptText()));
    if (terminal) lines.prompt();
  };
  lines.on('history', (all: string[]) => quietly(() => writeFileAtomically(historyFile(), all.join('\n'))));
  lines.on('SIGINT', () => {
    lines.write(null, { ctrl: true, name: 'e' });
    lines.write(null, { ctrl: true, name: 'u' });
    stdout.write('\n(To leave, type quit or press Ctrl-D.)\n');
    prompt();
  });

  say(session.overview());
  if (terminal) say(reply('"help" lists the commands, and Tab completes them.'));
  prompt();
  let hasQuit = false;
  let hasPluginFailed = false;
  // Answering within the event keeps each of several pasted lines next to its answer.
  lines.on('line', (line) => {
    if (hasQuit) return;
    if (!terminal && line.trim() !== '') stdout.write(`${promptText()}${printable(line)}\n`);
    hasQuit = /^\s*(quit|exit)\s*$/.test(line);
    if (hasQuit) return lines.close();
    try {
      say(runCommand(session, line));
    } catch (error) {
      hasPluginFailed ||= error instanceof PluginError;
      stderr.write(`${colours.red(fitted(reply((error as Error).message)))}\n`);
    }
    prompt();
  });
  await once(lines, 'close');
  // Ctrl-D leaves the cursor on the prompt's line.
  if (terminal && !hasQuit) stdout.write('\n');
  // An open pipe would keep the process waiting after "quit".
  stdin.destroy();
  return hasPluginFailed;
}
