import { overriddenOption } from '../../nova/aggregates.ts';
import { parseDecimal } from '../../nova/numbers.ts';
import type { FilterSchedulerSettings } from '../../nova/options.ts';
import type { RequestView } from '../../nova/views.ts';
import { definedProperties } from '../filters/image-properties.ts';
import { scaleFromSmallest, type Weigher } from './weigher.ts';

/** Gives undefined for a server that is not known. */
export type ImagePropertiesOf = (server: string) => RequestView['image_properties'] | undefined;

/** Reads one `property=weight` of `image_props_weight_setting`. */
export function parsePropertyWeight(entry: string): [string, number] | undefined {
  const equals = entry.indexOf('=');
  const weight = parseDecimal(entry.slice(equals + 1));
  return equals > 0 && Number.isFinite(weight) ? [entry.slice(0, equals), weight] : undefined;
}

/** A configured multiplier of 0 turns the weigher off for every host, whatever their aggregates say. */
export function weighsImageProperties(settings: FilterSchedulerSettings): boolean {
  return settings.image_props_weight_multiplier !== 0 && settings.weight_classes.includes('ImagePropertiesWeigher');
}

/** Scores a host for each requested image property that one of its servers shares. */
export function imagePropertiesWeigher(settings: FilterSchedulerSettings, propertiesOf?: ImagePropertiesOf): Weigher {
  const { image_props_weight_setting: entries, image_props_weight_multiplier: configured } = settings;
  const weights = new Map(entries.map(parsePropertyWeight).filter((pair) => pair !== undefined));
  const unlisted = weights.size === 0 ? 1 : 0;
  const known = new Map<string, ReadonlyMap<string, string>>();
  const definedOn = (server: string): ReadonlyMap<string, string> | undefined => {
    const given = known.has(server) ? undefined : propertiesOf?.(server);
    if (given) known.set(server, definedProperties(given));
    return known.get(server);
  };
  return {
    appliesTo: () => weighsImageProperties(settings),
    measure(hosts, values, request) {
      const wanted = definedProperties(request.image_properties);
      for (const [index, { instances }] of hosts.entries()) {
        let score = 0;
        for (const [property, value] of wanted) {
          const sharing = instances.filter((server) => definedOn(server)?.get(property) === value);
          score += sharing.length * (weights.get(property) ?? unlisted);
        }
        values[index] = score;
      }
    },
    scale: scaleFromSmallest,
    multiplier: (_, aggregates) =>
      overriddenOption(aggregates, 'image_props_weight_multiplier', configured, parseDecimal),
  };
}
