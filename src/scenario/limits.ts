/** Input past these is refused before any work is spent on it. */
export const LIMITS = {
  fileBytes: 32 * 1024 * 1024,
  /** The values that a YAML file's aliases may stand for, in all. */
  aliasExpansion: 2_000_000,
  nesting: 32,
  nameLength: 255,
  hosts: 100_000,
  /** Hosts listed by all aggregates together. */
  aggregateMembers: 2_000_000,
  cellsPerHost: 64,
  cpusPerCell: 4096,
  servers: 500_000,
  stepsPerRun: 50_000_000,
} as const;
