export default {
  filters: { NotTiny: (host, request) => host.memory_mb >= 2 * request.flavor.memory_mb },
  weighers: { PreferFull: { weigh: (host) => host.memory_mb_used, multiplier: 0.5 } },
  properties: {
    'few-servers': {
      when: 'at-rest',
      check: (cloud) => (Object.keys(cloud.servers).length > 20 ? 'there are more than 20' : undefined),
    },
  },
};
