const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Reads `5ms`, `30s`, `10m` or `1h`. A bare number is ambiguous, so it is no duration. */
export function parseDurationMs(text: string): number | undefined {
  const [, amount, unit = ''] = /^(\d{1,12}(?:\.\d+)?|\.\d+) ?(ms|s|m|h)$/.exec(text.trim().toLowerCase()) ?? [];
  const scale = UNIT_MS[unit];
  return scale === undefined ? undefined : Number(amount) * scale;
}

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;
