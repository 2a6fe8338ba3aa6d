#!/usr/bin/env node
import { Console } from 'node:console';
import { causeOf } from '../base/files.ts';
import { EXIT } from './output.ts';
import { runProgram } from './program.ts';

// What a plugin logs must not end up in a command's JSON.
globalThis.console = new Console(process.stderr);

let isCutOff = false;
// A result that was not delivered is no verdict on the scenario, so it must not exit as one.
process.stdout.on('error', (error) => {
  if (!isCutOff) process.stderr.write(`Cannot write to standard output: ${causeOf(error)}.\n`);
  isCutOff = true;
  process.exitCode = EXIT.badInput;
});
// There is nowhere to say so, and the result does not depend on it.
process.stderr.on('error', () => {});

let exitCode: number | undefined;
// A plugin's timer can end the process outside any call, and must not choose its verdict.
process.on('exit', () => {
  if (exitCode === undefined)
    process.stderr.write('The command was ended early, perhaps by a plugin, so it has no verdict.\n');
  if (!isCutOff) process.exitCode = exitCode ?? EXIT.noVerdict;
});
exitCode = await runProgram(process.argv.slice(2));
