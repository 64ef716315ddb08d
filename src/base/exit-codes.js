export const EXIT = { held: 0, failed: 1, usage: 2, unmeasured: 3, SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
