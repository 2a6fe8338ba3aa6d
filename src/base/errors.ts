/** Bad input. The message is complete and safe to print as it is. */
export class InputError extends Error {
  override readonly name = 'InputError';
}
