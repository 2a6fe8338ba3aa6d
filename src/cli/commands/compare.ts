import type { Command } from 'commander';
import { InputError } from '../../base/errors.ts';
import { compareScenarios } from '../../compare/compare.ts';
import { openSides } from '../../compare/open.ts';
import { bySide, SIDES, type SideName } from '../../compare/side.ts';
import { compareExitCode, compareLines } from '../compare-results.ts';
import {
  repeatable,
  type ScenarioFlags,
  type SearchFlags,
  searchSettings,
  withRunFlags,
  withScenarioFlags,
  withSearchFlags,
} from '../flags.ts';
import { openOptions } from '../input.ts';
import { type Finish, present, warn } from '../output.ts';
import { watched } from '../watch.ts';

type SideFlags = Partial<
  Record<`${SideName}Release`, string> & Record<`${SideName}${'Plugin' | 'Quirk' | 'Set'}`, readonly string[]>
>;

interface Flags extends ScenarioFlags, SearchFlags, SideFlags {
  readonly property?: readonly string[];
  readonly out: string;
}

export function compareCommand(program: Command, finish: Finish): void {
  const command = program
    .command('compare <before> [after]')
    .description('say which violations a change opens and closes, and which outcomes come and go');
  for (const side of SIDES) {
    command
      .option(`--${side}-plugin <file>`, `as --plugin, only ${side} the change`, repeatable)
      .option(`--${side}-set <section.option=value>`, `as --set, only ${side} the change`, repeatable)
      .option(`--${side}-quirk <name=value>`, `as --quirk, only ${side} the change`, repeatable)
      .option(`--${side}-release <name>`, `as --release, only ${side} the change`);
  }
  withSearchFlags(command, withRunFlags)
    .option('--property <name>', 'check only this property (repeatable)', repeatable)
    .option('--out <folder>', 'where to save traces', '.novarace');
  withScenarioFlags(command).action(async (before: string, after: string | undefined, flags: Flags) => {
    const startedAt = performance.now();
    if (after === undefined && !Object.keys(flags).some((flag) => /^(before|after)/.test(flag))) {
      throw new InputError(
        'There is nothing to compare. Name a second scenario, or a change such as --after-plugin FILE or --after-set SECTION.OPTION=VALUE.',
      );
    }
    const sources = { before, after: after ?? before };
    const { loaded, warnings } = openSides(
      bySide((side) => ({
        source: sources[side],
        plugins: flags[`${side}Plugin`],
        set: flags[`${side}Set`],
        quirks: flags[`${side}Quirk`],
        release: flags[`${side}Release`],
      })),
      openOptions(flags),
    );
    warn(warnings);
    // A proof comes with a sample here, so the flags of a sample always have an effect.
    const { runs, jobs, strategy, property: properties, out, ...rest } = flags;
    const unsaved: Error[] = [];
    const onUnsaved = (error: Error): unknown => unsaved.push(error);
    const settings = { ...searchSettings(rest), runs, jobs, strategy, properties, out, onUnsaved, startedAt };
    const report = await watched((watch) => compareScenarios(loaded, { ...settings, ...watch }));
    present(report, flags.json, () => compareLines(report));
    if (unsaved[0]) throw unsaved[0];
    finish(compareExitCode(report));
  });
}
