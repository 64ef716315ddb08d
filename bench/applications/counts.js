// A server's own record. It prints the messages so far when asked, and all of it when it is stopped.
export const counts = { connections: 0, messages: 0 };

process.on('SIGUSR2', () => console.error(counts.messages));
process.on('SIGTERM', () => process.stdout.write(JSON.stringify(counts), () => process.exit()));
