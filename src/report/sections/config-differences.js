/**
 * The performance settings in which deployed configs differ, a line for each. nginx's are not set against HAProxy's.
 * @param {import('../../results/schema.js').Config[]} configs
 */
export function configDifferences(configs) {
  const deployed = [...new Map(configs.filter(({ settings }) => settings).map((one) => [one.target, one])).values()];
  return [...new Set(deployed.map(({ file }) => file))].flatMap((kind) => {
    const alike = deployed.filter(({ file }) => file === kind);
    const names = [...new Set(alike.flatMap(({ settings }) => Object.keys(settings ?? {})))];
    const lines = names.flatMap((name) => {
      const values = alike.map(({ settings }) => settings?.[name] ?? 'not set');
      if (new Set(values).size === 1) return [];
      return `${name}: ${alike.map(({ target }, i) => `${values[i]} in ${target}`).join('; ')}`;
    });
    const isSame = alike.every(({ sha256 }) => sha256 === alike[0].sha256);
    return lines.length > 0 || isSame ? lines : 'in no setting that shapes performance; compare the files for the rest';
  });
}
