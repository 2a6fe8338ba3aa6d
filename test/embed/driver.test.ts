import { expect, it } from 'vitest';
import { failureOf } from '../../src/embed/driver.ts';

const succeeds = async (...args) => (await failureOf(...args)) === undefined;
const never = () => new Promise(() => {});
const throws = () => {
  throw new Error('no');
};

it.each([
  ['resolves', async () => {}, 1e12, true, false],
  ['throws', throws, 1e12, false, false],
  ['takes too long', never, 1, false, true],
])('a later stop does not abort a call that %s', async (_, call, timeoutMs, succeeded, aborted) => {
  const stop = new AbortController();
  const signals = [];
  expect(await succeeds((signal) => signals.push(signal) && call(), timeoutMs, stop.signal)).toBe(succeeded);
  expect(signals[0].aborted).toBe(aborted);
  stop.abort();
  expect(signals[0].aborted).toBe(aborted);
});

it('a call under way is aborted by the time that a stop has been awaited', async () => {
  const stop = new AbortController();
  const signals = [];
  const result = succeeds((signal) => signals.push(signal) && never(), 1e12, stop.signal);
  await stop.abort();
  expect(signals[0].aborted).toBe(true);
  expect(await result).toBe(false);
});
