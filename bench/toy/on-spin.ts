import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ATTEMPTS, type Explored, RADIX, SLOTS, sorted } from './protocol.ts';

/** A client's `flight` is its one message on the way. Spent values are zeroed, so that they tell no states apart. */
const promela = (clients: number): string => `
mtype = { request, query, answer, claim, claimed, refused, nothing };
byte generation, finished;
short holders;

inline finish() { flight = nothing; seen = 0; attempt = 0; finished++ }

active [${clients}] proctype client() {
  mtype flight = request;
  byte seen, attempt = 1;
end:
  do
  :: d_step { flight == request -> flight = query }
  :: d_step { flight == query -> seen = generation; flight = answer }
  :: d_step { flight == answer -> if :: seen == ${SLOTS} -> finish() :: else -> flight = claim fi }
  :: d_step { flight == claim ->
       if
       :: seen == generation -> generation++; holders = holders * ${RADIX} + _pid + 1; flight = claimed
       :: else -> flight = refused
       fi;
       seen = 0 }
  :: d_step { flight == claimed -> finish() }
  :: d_step { flight == refused -> if :: attempt == ${ATTEMPTS} -> finish() :: else -> attempt++; flight = query fi }
  od
}

active proctype report() {
end:
  do
  :: d_step { finished == ${clients} -> c_code { printf("holders %d\\n", now.holders); } }
  od
}
`;

export function hasSpin(): boolean {
  return [spawnSync('spin', ['-V']), spawnSync('gcc', ['--version'])].every(({ status }) => status === 0);
}

/** The last line of the shell's `times` is its children's user and system time. */
function cpuSecondsIn(output: string): number {
  const times = [...output.matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return times.reduce((sum, [, minutes, seconds]) => sum + Number(minutes) * 60 + Number(seconds), 0);
}

/** Only the verifier is timed, not its generation or compilation. */
export function onSpin(clients: number): Explored {
  const cwd = mkdtempSync(join(tmpdir(), 'novarace-spin-'));
  const run = (command: string, ...args: string[]): string => execFileSync(command, args, { cwd, encoding: 'utf8' });
  try {
    writeFileSync(join(cwd, 'claims.pml'), promela(clients));
    run('spin', '-a', 'claims.pml');
    run('gcc', '-O2', '-DNOREDUCE', '-DSAFETY', '-w', '-o', 'pan', 'pan.c');
    const output = run('sh', '-c', './pan -n && times');
    assert(/errors: 0/.test(output) && !/not completed|too small/.test(output), output);
    return {
      states: Number(/(\S+) states, stored/.exec(output)?.[1]),
      ends: sorted([...output.matchAll(/^holders (\d+)$/gm)].map(([, holders]) => Number(holders))),
      cpu: cpuSecondsIn(output),
    };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
