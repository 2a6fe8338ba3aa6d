import { setFlagsFromString } from 'node:v8';

let isSet = false;

/**
 * V8 puts objects straight into its old generation if the first ones from the same line of code lived long, as they do
 * while the transition table is on trial. Each step after the trial would then leave garbage that only a full
 * collection frees, and take nearly twice the time. This holds for the whole process, and changes nothing but speed.
 */
export function expectShortLivedObjects(): void {
  if (!isSet) setFlagsFromString('--no-allocation-site-pretenuring');
  isSet = true;
}
