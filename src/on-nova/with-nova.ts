import type { UnpackOptions } from '../bridge/debian.ts';
import { Nova } from '../bridge/nova.ts';

/** Starts a Nova, which is a release or an interpreter, and stops it once the work has ended in any way. */
export async function withNova<Result>(
  name: string,
  options: UnpackOptions,
  work: (nova: Nova) => Promise<Result>,
): Promise<Result> {
  const nova = await Nova.start(name, options);
  try {
    return await work(nova);
  } finally {
    nova.stop();
  }
}
