// What the words of an explanation mean, for a reader who knows OpenStack and not Nova's source.

const TERMS: readonly (readonly [use: RegExp, meaning: string])[] = [
  [/\brows?\b/, "row = a server's database record"],
  [/\btask\b/, 'task = its task_state'],
  [/\btracker\b/, "tracker = a host's own count of what is in use"],
  [/\baudit\b/, "audit = a host's periodic recount (update_available_resource)"],
  [/\bcells?\b/, 'cell = NUMA node'],
  [
    /\b(its|the) place\b/,
    "place = the cell and CPUs in a server's row, which stand for those of whichever host the row names",
  ],
  [/\d\+\d/, '1+2 = 1 in the first cell and 2 in the second'],
  [/\blate ([\w-]+ )?check/, "late check = the host's own test of a group's policy"],
  [/\brecord no\. /, "a migration with no number = the server's first migration record"],
  [/\bcall activate\b/, 'activate = the save, through the conductor, that makes a server ACTIVE'],
  [/\bcall startBuild\b/, 'startBuild = the save, through the conductor, with which a host begins a build'],
  [/\bloses its memory\b/, 'loses its memory = it drops the requests that it had in hand, and nobody resumes them'],
  [/\bgoes down\b/, 'down = its service is off, and its guests remain'],
  [/^Case: patched\b/m, "patched = Zed with Nova's known defects fixed, but for the cause below"],
  [/--quirk\b/, "--quirk = a change to Nova's code, tried in the model"],
];

export function termsIn(text: string): string[] {
  const used = TERMS.flatMap(([use, meaning]) => (use.test(text) ? meaning : []));
  return used.length > 0 ? [`Terms: ${used.join('; ')}.`] : [];
}
