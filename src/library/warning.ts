// The REPL and a live cloud can use any flavor or image later on, so they warn of each when a request first brings it up.

import type { LoadedScenario, OpenOptions } from '../cloud/open.ts';
import type { LiveOptions } from '../embed/environment.ts';
import { type Cloud, LiveCloud } from '../embed/live-cloud.ts';
import type { Branch } from '../repl/open.ts';
import type { Reply } from '../repl/reply.ts';
import { Session } from '../repl/session.ts';
import { requestsWrittenAs } from '../scenario/load.ts';
import { hasMoves, requestsOf } from '../scenario/requests.ts';
import type { Scenario } from '../scenario/types.ts';
import type { Verb } from '../scenario/verbs.ts';
import { addedWarnings } from '../scenario/warnings.ts';

type Warn = (warnings: readonly string[]) => void;

export class WarningSession extends Session {
  readonly #warn: Warn;

  constructor(first: Branch, plugins: OpenOptions['plugins'], warn: Warn) {
    super(first, plugins);
    this.#warn = warn;
  }

  override request(verb: Verb, target: string, details?: object): Reply {
    const before = this.now.model.scenario;
    const answer = super.request(verb, target, details);
    this.#warn(addedWarnings(before, this.now.model.scenario));
    return answer;
  }
}

export class WarningCloud extends LiveCloud {
  readonly #warn: Warn;
  /** With those boots and resizes so far that a later warning can depend on. */
  #asked: Scenario;

  constructor(loaded: LoadedScenario, options: LiveOptions, warn: Warn) {
    super(loaded, options);
    this.#warn = warn;
    this.#asked = loaded.scenario;
    const { resize } = this;
    this.resize = (server, details) => {
      this.#note({ ...details, resize: server });
      return resize(server, details);
    };
  }

  override boot(...[first, rest]: Parameters<LiveCloud['boot']>): ReturnType<Cloud['boot']> {
    this.#note(typeof first === 'string' ? { ...rest, boot: first } : first);
    return super.boot(first, rest);
  }

  #note(request: unknown): void {
    const steps = requestsWrittenAs(request);
    const after = { ...this.#asked, steps: [...this.#asked.steps, ...steps] };
    const warnings = addedWarnings(this.#asked, after);
    const hasImage = steps.flatMap(requestsOf).some((each) => 'image_properties' in each);
    if (warnings.length > 0 || (hasImage && hasMoves(this.#asked))) this.#asked = after;
    this.#warn(warnings);
  }
}
