/** What a step may be called, so that it can stand in the name of a metric. */
export const STEP_NAME = /^[A-Za-z][\w-]{0,63}$/;
