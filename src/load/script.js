import { MAX_MESSAGE_BYTES } from '../plan/load-flags.js';
import { fill, isTemplate } from '../plan/template.js';
import { clientFrame, OPCODE } from '../wire/frames.js';
import { FrameRing, numberedPayloads, ringSize } from './frame-ring.js';

/** @import { LoadPlan, Payload } from '../plan/load-plan.js' */
/** @import { Values } from '../plan/template.js' */

const MIN_INCOMING_LIMIT_BYTES = 16 * 2 ** 20;

/** @param {Payload} payload @param {Values} values */
export const bytesOf = (payload, values) =>
  'text' in payload ? Buffer.from(fill(payload.text, values)) : Buffer.from(payload.base64, 'base64');

/** What a plan's connections say, and what counts as an answer. */
export class Script {
  /** @type {Map<number, FrameRing>} By the window bits of their compression. */
  #sharedRings = new Map();
  #ownerCount = 0;

  /**
   * @param {LoadPlan} plan
   * @param {import('./generator.js').Generate | null} generate
   */
  constructor(plan, generate) {
    const { message } = plan;
    this.plan = plan;
    this.generate = generate;
    this.opcode = plan.binary ? OPCODE.binary : OPCODE.text;
    this.expect = plan.expect === null ? null : new RegExp(plan.expect);
    this.template = message && 'text' in message && isTemplate(message.text) ? message : null;
    const sentBytes = message ? bytesOf(message, String).length : plan.payloadBytes;
    /** The largest message to accept. */
    this.maxPayload = Math.min(Math.max(MIN_INCOMING_LIMIT_BYTES, 2 * sentBytes), MAX_MESSAGE_BYTES + 1024);
    const count = ringSize(sentBytes, plan.pipeline);
    if (this.template || generate) this.payloads = [];
    else
      this.payloads = message
        ? Array(count).fill(bytesOf(message, String))
        : numberedPayloads(sentBytes, count, plan.binary);
    if (this.payloads.length > 0) this.ring(String, plan.handshake.deflate ? 15 : 0);
  }

  /** A number that tells one connection's messages from those of the others that share its ring. */
  nextOwner() {
    return this.#ownerCount++;
  }

  /** @param {Values} values @param {number} windowBits */
  ring(values, windowBits) {
    const options = { binary: this.plan.binary, windowBits, isNumbered: this.plan.message === null };
    if (this.template) return new FrameRing([bytesOf(this.template, values)], options);
    let ring = this.#sharedRings.get(windowBits);
    if (!ring) {
      ring = new FrameRing(this.payloads, options);
      this.#sharedRings.set(windowBits, ring);
    }
    return ring;
  }

  /** @param {Values} values @param {number} windowBits */
  firstFrames(values, windowBits) {
    return Buffer.concat(
      this.plan.firstMessages.map((payload) => clientFrame(this.opcode, bytesOf(payload, values), windowBits)),
    );
  }
}
