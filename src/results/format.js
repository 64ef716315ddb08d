/** The version of a result's shape. */
export const FORMAT = 2;
