#!/usr/bin/env node
import { Console } from 'node:console';
import { runProgram } from './program.ts';

// What a plugin logs must not end up in a command's JSON.
globalThis.console = new Console(process.stderr);

// A reader such as `head` may close the pipe early, which is no error of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

process.exitCode = await runProgram(process.argv.slice(2));
