/** A message flow and a way of weighing, named after the modelled release that has them. */
export type Era = 'grizzly' | 'mitaka' | 'zed';

/** The modelled releases. `patched` is `zed` with every defect fixed. */
export const ERA_OF = {
  grizzly: 'grizzly',
  mitaka: 'mitaka',
  zed: 'zed',
  '2026.1': 'zed',
  patched: 'zed',
} as const satisfies Record<string, Era>;

export type ReleaseName = keyof typeof ERA_OF;

export const WITH_PLACEMENT: readonly Era[] = ['zed'];
export const BEFORE_PLACEMENT: readonly Era[] = ['grizzly', 'mitaka'];
export const FROM_MITAKA: readonly Era[] = ['mitaka', 'zed'];

export function hasPlacement(release: ReleaseName): boolean {
  return WITH_PLACEMENT.includes(ERA_OF[release]);
}
