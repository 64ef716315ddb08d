import { createRequire } from 'node:module';

/** Loads a package at first use. For CommonJS packages it also starts faster than `import`. */
export const requirePackage = createRequire(import.meta.url);
