import { Sender } from 'ws';

/** A server's frame, as the ws library makes it. */
export const frame = (opcode, payload, fin = true) =>
  Buffer.concat(Sender.frame(Buffer.from(payload), { fin, opcode, mask: false }));
