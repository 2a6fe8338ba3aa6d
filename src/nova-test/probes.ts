// A test's helpers that read Nova's state, each paired with the same reading of the model.

import { accountedOn } from '../../actors/compute/accounting.ts';
import { migrationsOf } from '../../actors/database/migrations.ts';
import type { CloudView } from '../../actors/deployment.ts';
import type { Resources } from '../nova/views.ts';
import { type Code, call, type Value } from './python.ts';
import { hosts, type Moment, named, type Symptom, servers } from './symptoms.ts';

/** A helper of the test, and what it would give on the model. */
export interface Probe<T> {
  readonly code: Code;
  readonly read: (view: CloudView) => T;
}

export const probe = <T>(helper: string, args: readonly Value[], read: Probe<T>['read']): Probe<T> => ({
  code: call(`self.${helper}`, args),
  read,
});

export const isAmong = (wanted: string, { code, read }: Probe<readonly string[]>): Symptom => ({
  assertion: 'assertIn',
  operands: [wanted, code],
  shows: (now) => read(now).includes(wanted),
});

export const isTrue = ({ code, read }: Probe<boolean>): Symptom => ({
  assertion: 'assertTrue',
  operands: [code],
  shows: read,
});

export const exceeds = ({ code, read }: Probe<number>, most: number): Symptom => ({
  assertion: 'assertGreater',
  operands: [code, most],
  shows: (now) => read(now) > most,
});

export const differs = <T extends Value>(wanted: T, { code, read }: Probe<T>): Symptom => ({
  assertion: 'assertNotEqual',
  operands: [wanted, code],
  shows: (now) => read(now) !== wanted,
});

export function heldFor(view: CloudView, server: string, host: string): Resources[] {
  const waiting = migrationsOf(view, server).filter(({ status }) => status === 'finished');
  const holders = [server, ...waiting.map(({ name }) => name)];
  return accountedOn(view, host).flatMap(({ consumer, resources }) => (holders.includes(consumer) ? resources : []));
}

/** The server and the host that a message is about. */
export const subjectOf = ({ view, message }: Moment): { server: string; host: string } => ({
  server: named(servers(view), message),
  host: named(hosts(view), message),
});

/** The host that a message names after these words. */
export const hostAfter = ({ view, message }: Moment, words: string): string =>
  named(hosts(view), message.slice(message.lastIndexOf(words)));
