// Looks on at one object's methods. Its class stays as it is, so a real load pays nothing for a trace.

/**
 * Puts `around` in the place of a method. `proceed` calls the real one.
 * @template {object} T
 * @template {keyof T} Name
 * @param {T} object
 * @param {Name} name
 * @param {T[Name] extends (...args: infer Args) => infer R ? (proceed: () => R, ...args: Args) => R : never} around
 */
export function wrapMethod(object, name, around) {
  const real = /** @type {Function} */ (object[name]);
  const wrapped = (/** @type {unknown[]} */ ...args) => around(() => real.apply(object, args), ...args);
  Object.assign(object, { [name]: wrapped });
}

/**
 * Calls `see` ahead of a method, with its arguments.
 * @template {object} T
 * @template {keyof T} Name
 * @param {T} object
 * @param {Name} name
 * @param {T[Name] extends (...args: infer Args) => unknown ? (...args: Args) => void : never} see
 */
export function spyOn(object, name, see) {
  /** @type {any} */
  const around = (/** @type {() => unknown} */ proceed, /** @type {unknown[]} */ ...args) => {
    see(...args);
    return proceed();
  };
  wrapMethod(object, name, around);
}
