import type { Nova } from '../bridge/nova.ts';
import { withNova } from '../on-nova/with-nova.ts';
import { tell } from './output.ts';
import { watched } from './watch.ts';

/** A signal stops Nova too, even while it starts. */
export function onNova<Result>(name: string, work: (nova: Nova) => Promise<Result>): Promise<Result> {
  return watched(({ signal }) => withNova(name, { signal, onProgress: tell }, work));
}
