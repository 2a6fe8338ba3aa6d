import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { describe, expect, it } from 'vitest';
import { explore, replay } from '../../src/library/index.ts';
import { asWord, path, wordsIn } from '../../src/repl/arguments.ts';
import { COMMANDS } from '../../src/repl/commands.ts';
import { complete } from '../../src/repl/completion.ts';
import { sandbox } from '../support.ts';

function after(source, ...lines) {
  const explorer = explore(source);
  for (const line of lines) explorer.command(line);
  return explorer;
}

const RACE = 'anti-affinity-2-on-2';

describe('choosing', () => {
  it('takes the item that pending lists, even if it is held', () => {
    const cloud = after(RACE, 'hold a b');
    expect(cloud.pending().text).toMatch(/2 +b +the API receives the boot of b \(held\)/);
    expect(() => cloud.step()).toThrow('Held: a, b.');
    expect(cloud.step(2).text).toContain('the API receives the boot of b');
  });

  it('holds a request by its words', () => {
    const cloud = after(undefined, 'boot a', 'delete a', 'hold delete a', 'run');
    expect(cloud.outcome.servers.a.status).toBe('ACTIVE');
    cloud.command('release delete a');
    cloud.run();
    expect(cloud.outcome.servers.a.status).toBe('DELETED');
  });

  it('stops a run at a violation, and goes on from it', () => {
    const cloud = after('anti-affinity-no-late-check');
    expect(cloud.run().text).toContain('anti-affinity is violated');
    expect(cloud.run().text).toContain('The scenario has ended.');
  });
});

describe('travelling', () => {
  it('undoes a request, and retraces it', () => {
    const cloud = after(undefined, 'boot a', 'run');
    const { outcome, position } = cloud;
    cloud.back(1000);
    expect(cloud.servers().text).toBe('There are no servers yet.');
    expect(cloud.forward(1000).text).toContain('server a: absent -> ACTIVE on h1');
    expect(cloud).toMatchObject({ outcome, position });
  });

  it('keeps the old branch at its last step', () => {
    const cloud = after(undefined, 'boot a', 'run', 'goto 2', 'fork broken', 'break h1', 'run');
    expect(cloud.diff('main').text).toMatch(/share 2 steps.*server a +ACTIVE on h1 +ACTIVE on h2/s);
    cloud.switch('main');
    expect(cloud.outcome.servers.a.host).toBe('h1');
  });
});

describe('looking and acting', () => {
  it('says which filter rejected a host', () => {
    const cloud = after(undefined, 'boot a web', 'run', 'boot b web', 'run');
    expect(cloud.why('b').text).toMatch(/h1 +rejected by ServerGroupAntiAffinityFilter/);
    expect(cloud.show('b').text).toMatch(/instance\(b\) is active.*host: "h2"/s);
  });

  it('keeps servers off a disabled host until it is enabled', () => {
    const lines = ['disable h1', 'disable h2', 'run', 'boot c', 'run', 'enable h2', 'run', 'boot d', 'run'];
    expect(after(RACE, ...lines).outcome.servers).toMatchObject({ c: { status: 'ERROR' }, d: { host: 'h2' } });
  });

  it('repairs and audits a host', () => {
    const cloud = after(undefined, 'break h1', 'repair h1', 'boot a', 'audit h1', 'run');
    expect(cloud.outcome.servers.a.host).toBe('h1');
    expect(cloud.log(true).text).toContain("h1's audit");
  });

  it.each(['drop 1', 'restart conductor'])('strands a build with %s', (fault) => {
    const cloud = after(undefined, 'boot a', 'until gets its row', ...(fault === 'drop 1' ? ['hold h1', 'run'] : []));
    cloud.command(fault);
    expect(cloud.run().text).toContain('no-stuck-build is violated');
  });
});

describe('searching and keeping', () => {
  it('finds, shrinks, and opens a trace at its violation', async () => {
    const cloud = after('late-check-blame', 'find', 'shrink');
    expect(cloud).toMatchObject({ branch: 'shrunk', violations: [{ property: 'host-blame' }] });
    const { position } = cloud;
    cloud.run();
    expect(explore(cloud.trace()).position).toBeGreaterThan(position);
    expect(explore({ ...cloud.trace(), opensAtEnd: undefined }).position).toBe(position);
    expect((await replay(cloud.trace())).status).toBe('reproduced');
  });

  it('keeps checking an advisory property that find names, in a saved trace too', () => {
    const cloud = after(RACE, 'find no-needless-failure');
    expect(explore(cloud.trace()).violations).toMatchObject([{ property: 'no-needless-failure' }]);
  });

  it('lists only the outcomes that can still follow', () => {
    const { text } = after(RACE, 'hold b', 'run', 'release', 'until b ACTIVE').outcomes();
    expect(text).toMatch(/a ACTIVE on h1, b ACTIVE on h2.*\n1 outcome in/);
  });

  it.each(['save', 'view', 'export-test'])('lets %s replace its own file, and no other', (name) => {
    const { folder, write } = sandbox();
    const [own, other] = [join(folder, 'own'), join(folder, write('notes', 'mine'))];
    const cloud = after(undefined, `${name} ${asWord(own)}`, 'boot newcomer', `${name} ${asWord(own)}`);
    expect(readFileSync(own, 'utf8')).toContain('newcomer');
    expect(() => cloud.command(`${name} ${asWord(other)}`)).toThrow('left alone');
    expect(readFileSync(other, 'utf8')).toBe('mine');
  });
});

describe('typing', () => {
  it.each([
    ['stpe', 'Did you mean "step"?'],
    ['step two', 'Expected a number'],
    ['step 9', '"pending" lists 1 to 2'],
    ['log everything', 'Usage: log [all]'],
    ['why', 'Usage: why SERVER'],
    ['hold a nobody', 'unknown actor "nobody"'],
    ['until pigs fly', 'nothing was done'],
    ['until no-needless-failure', 'is not checked here'],
    ['boot "a b', 'does not close'],
    ['fork ""', 'nothing between the quotes'],
    ['fork main', 'already'],
    ['forward', 'last step'],
    ['drop 1', 'can be lost'],
    ['shrink', 'Nothing has been violated'],
  ])('refuses %s', (line, message) => {
    expect(() => explore(RACE).command(line)).toThrow(message);
  });

  it.each(['a b', `"it's"`, "h1's", 'C:\\a b\\', '</script>'])('reads %s back', (word) => {
    expect(wordsIn(`boot ${asWord(word)} small`)).toEqual(['boot', word, 'small']);
  });

  it('takes ~ for the home folder', () => {
    expect(['~/a', '~a'].map(path)).toEqual([`${homedir()}/a`, '~a']);
  });

  it('completes commands and names', () => {
    const cloud = after(undefined, 'boot "web 1"');
    expect(complete(cloud, 'ho')).toEqual([['hold', 'hosts'], 'ho']);
    expect(complete(cloud, 'boot a w')).toEqual([['web '], 'w']);
    expect(complete(cloud, 'why ')).toEqual([['"web 1" '], '']);
  });

  it('describes every command in help and in the manual', () => {
    const manual = readFileSync(new URL('../../docs/repl.md', import.meta.url), 'utf8');
    for (const name of COMMANDS.keys()) {
      expect(explore().command('help').text).toContain(`\n  ${name} `);
      expect(manual).toMatch(new RegExp(`^\\|[^|]*\`${name}[ \`]`, 'm'));
    }
  });

  it("reads as plain text in Node's REPL", () => {
    const cloud = explore(RACE);
    expect(inspect(cloud.pending())).toBe(cloud.pending().text);
    expect(inspect(cloud)).toMatch(/^anti-affinity-2-on-2: zed/);
  });
});

describe('a large cloud', () => {
  const large = {
    config: { quota: { instances: -1, cores: -1, ram: -1 } },
    hosts: [{ name: 'h', count: 200, vcpus: 8, memory_mb: 16384, disk_gb: 200 }],
    flavors: { s: { vcpus: 1, memory_mb: 2048, root_gb: 20 } },
    steps: [{ boot: 'a', flavor: 's', burst: 12 }],
  };

  it('opens from a trace, and goes back to the states that it passed', () => {
    const walked = explore(large);
    const passed = new Map();
    while (walked.position < 400) {
      walked.step();
      if (walked.position % 97 === 0) passed.set(walked.position, [walked.outcome, walked.pending().text]);
    }
    walked.run();
    const opened = explore(walked.trace());
    expect(opened.outcome).toEqual(walked.outcome);
    for (const [step, state] of passed) {
      opened.goto(step);
      expect([opened.outcome, opened.pending().text]).toEqual(state);
    }
    expect(opened.run().text).toContain('The scenario has ended.');
  });

  it('takes a request for more servers than fit in the arguments of a call', () => {
    const explorer = explore({ ...large, config: {}, steps: [{ boot: 'a', flavor: 's', count: 130_000 }] });
    explorer.run();
    expect(explorer.servers().text).toMatch(/a-1 +REJECTED.*and 129940 more/s);
  }, 60_000);
});

it('advises only commands that run as they stand', () => {
  const explorer = explore();
  explorer.command('fork "my try"');
  const refusal = (line) => {
    try {
      return explorer.command(line).text;
    } catch (error) {
      return error.message;
    }
  };
  explorer.command(/type: (.*)/.exec(refusal('fork "my try"'))[1]);
  for (const line of ['pending', 'step', 'run']) {
    explorer.command(/"(boot [^"]*)"/.exec(refusal(line))[1]);
    explorer.run();
  }
  expect(Object.keys(explorer.outcome.servers)).toEqual(['vm1', 'vm2', 'vm3']);
});
