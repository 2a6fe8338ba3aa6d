import { z } from 'zod';
import { HOST_RANGES } from './host-ranges.ts';

const stepNumber = z.int().min(1);
const names = z.array(z.string());
const optionalText = z.string().optional();

/** Checks the values of an object whose keys are users' names. `z.record` would drop one named `__proto__`. */
function byName(value: z.ZodType): z.ZodType {
  return z
    .custom<object>((input) => typeof input === 'object' && input !== null, 'expected an object')
    .transform((input) => Object.values(input))
    .pipe(z.array(value));
}

const textOrNull = z.string().nullable();
const migration = z.object({ type: z.string(), status: z.string(), source: textOrNull, dest: textOrNull });
const server = z.object({
  status: z.string(),
  host: textOrNull,
  fault: textOrNull,
  cells: z.array(z.int()).optional(),
  pins: z.array(z.int()).optional(),
  flavor: textOrNull.optional(),
  migrations: z.array(migration).optional(),
});
const amounts = z
  .object({ VCPU: z.number().optional(), MEMORY_MB: z.number(), DISK_GB: z.number() })
  .catchall(z.number());
const host = z.object({
  failed_builds: z.number(),
  allocated: amounts,
  guests: names.optional(),
  tracked: amounts.optional(),
});
const cellUsage = z.object({
  pins: z.array(z.int()),
  shared: z.number(),
  memory_mb: z.number(),
  pages_2m: z.number(),
  pages_1g: z.number(),
});
const tracedCell = z.object({
  guests: z.array(z.object({ server: z.string(), pins: z.array(z.int()) })),
  used: cellUsage,
  tracked: cellUsage,
});
const tracedHost = host.extend({
  name: z.string(),
  guests: names,
  stopped: names.optional(),
  heldForMoves: names.optional(),
  life: z.enum(['down', 'starting', 'restarting']).optional(),
  queuedFor: names.optional(),
  cells: z.array(tracedCell).optional(),
  devices: z.array(z.object({ alias: z.string(), used: z.number(), tracked: z.number() })).optional(),
});

export const outcomeSchema: z.ZodType = z.object({
  servers: byName(server),
  hosts: byName(host),
  refused: names.optional(),
});

const weighing = z.object({ weight: z.number(), contributions: z.array(z.tuple([z.string(), z.number()])) });
const causes = z.array(z.object({ host: z.string(), cause: z.string() }));
const verdict = z.union([
  weighing,
  z.object({ weight: z.number(), downTo: z.number() }),
  z.object({ rejectedBy: z.string(), earlier: z.boolean().optional() }),
  z.object({ cause: z.string() }),
  z.object({ unasked: z.string() }),
]);
const hostRanges = z.string().regex(HOST_RANGES, 'expected places of hosts, such as "1-12,15"');

const decision = z.object({
  server: z.string(),
  worker: z.string(),
  considered: z.int(),
  passed: z.array(weighing.extend({ host: z.string() })),
  rejected: z.array(z.object({ host: z.string(), rejectedBy: z.string() })),
  leftOut: z.object({ count: z.int(), hosts: causes }).optional(),
  more: z.array(z.object({ hosts: hostRanges }).and(verdict)).optional(),
  chosen: textOrNull.optional(),
  alternates: names.optional(),
  skipped: causes.optional(),
  forAlternates: z.boolean().optional(),
  queryFailed: optionalText,
});

const choice = z.object({
  kind: z.enum(['request', 'delivery', 'pick', 'grant', 'timer', 'driver', 'fault', 'rest']),
  thread: z.string(),
  what: z.string(),
  from: optionalText,
  to: optionalText,
  option: optionalText,
  fault: optionalText,
  occurrence: stepNumber.optional(),
});

const event = z.object({
  process: z.string(),
  sentAt: stepNumber.optional(),
  timeMs: z.number().min(0).optional(),
  causal: z.boolean().optional(),
  about: names.optional(),
  servers: z.array(server.extend({ name: z.string() })).optional(),
  hosts: z.array(tracedHost).optional(),
  decisions: z.array(decision).optional(),
  chosen: z.array(z.object({ server: z.string(), host: z.string() })).optional(),
  says: z.array(z.object({ text: z.string(), weight: z.enum(['routine', 'context', 'notable']) })).optional(),
});

const cures = z.array(z.object({ setting: z.string(), value: z.union([z.string(), z.boolean()]) }));

const diagnosis = z.object({
  needsRace: z.boolean(),
  dependsOn: z.array(z.object({ option: z.string(), value: z.string(), other: z.string() })).optional(),
  inTurn: z.object({ complete: z.boolean(), runs: z.int(), otherOrder: z.boolean() }).optional(),
  needsOverlap: z.boolean().optional(),
  races: z.array(z.object({ first: stepNumber, second: stepNumber, staleRead: z.boolean() })),
  cures,
  jointCure: cures.optional(),
  otherRaces: z.array(z.object({ despite: names, cure: cures })).optional(),
  turningPoints: z.array(z.object({ setting: z.string(), step: stepNumber, does: z.string().optional() })).optional(),
});

/** All of a trace but its scenario, which has a reader of its own. */
export const traceSchema: z.ZodType = z
  .object({
    options: z
      .strictObject({
        driverErrors: z.int().min(0).optional(),
        interruptible: names.optional(),
        buildsEndAtOnce: z.boolean().optional(),
        deletesOverlap: z.boolean().optional(),
        syncs: z.array(z.object({ phase: z.int().min(0), host: z.string() })).optional(),
        addedHosts: names.optional(),
        names: byName(z.string()).optional(),
        driverFaults: byName(z.object({ call: z.string(), host: z.string(), message: z.string() })).optional(),
      })
      .optional(),
    dropped: stepNumber.optional(),
    plugins: z
      .object({
        files: names,
        objects: z.int().optional(),
        filters: names,
        weighers: names,
        properties: names,
        hooks: names.optional(),
        python: z.string().optional(),
      })
      .optional(),
    nova: optionalText,
    nova_difference: z.object({ step: stepNumber, model: z.string(), nova: z.string() }).optional(),
    properties: names,
    violations: z.array(z.object({ property: z.string(), message: z.string(), step: stepNumber })),
    diagnosis: diagnosis.optional(),
    finished: z.boolean(),
    opensAtEnd: z.boolean().optional(),
    outcome: outcomeSchema,
    choices: z.array(choice),
    events: z.array(event),
  })
  .refine(({ violations, properties }) => violations.every(({ property }) => properties.includes(property)), {
    path: ['violations'],
    message: 'a violation is of a property that the trace did not check',
  })
  .refine(({ violations, events }) => violations.every(({ step }) => step <= events.length), {
    path: ['violations'],
    message: 'a violation is at a step that the trace does not have',
  });
