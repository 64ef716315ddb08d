/** @import { Connection, ConnectionListener } from '../transport/connection.js' */

/**
 * Stands between a connection and its user, and keeps an application's own heartbeat going, unseen by the user.
 * @implements {ConnectionListener}
 */
export class Heartbeat {
  /** @type {NodeJS.Timeout | undefined} */
  #timer;
  #user;
  #plan;
  #counter;

  /**
   * @param {ConnectionListener} user
   * @param {import('../plan/heartbeat-plan.js').HeartbeatPlan} plan
   * @param {import('../results/counter.js').Counter} counter
   * @param {(listener: ConnectionListener) => Connection} connect
   */
  constructor(user, plan, counter, connect) {
    this.#user = user;
    this.#plan = plan;
    this.#counter = counter;
    this.connection = connect(this);
  }

  /** @param {string} text */
  #write(text) {
    const { connection } = this;
    if (!connection.isOpen || connection.congestedAtMs !== 0) return;
    this.#counter.countUntimed();
    connection.sendText(text);
  }

  /** @type {ConnectionListener['onOpen']} */
  onOpen(handshakeMs, atMs) {
    const { beat } = this.#plan;
    if (beat) this.#timer = setInterval(() => this.#write(beat.text), beat.everyMs);
    this.#user.onOpen(handshakeMs, atMs);
  }

  /** @type {ConnectionListener['onMessage']} */
  onMessage(payload, atMs) {
    const { answers, beat } = this.#plan;
    const text = payload.toString();
    const answer = answers.find(([heard]) => heard === text)?.[1];
    if (answer) this.#write(answer);
    else if (answer === undefined && text !== beat?.text) this.#user.onMessage(payload, atMs);
  }

  /** @type {ConnectionListener['takeBytes']} */
  takeBytes(chunk, length, atMs) {
    return this.#user.takeBytes(chunk, length, atMs);
  }

  onPong() {
    this.#user.onPong();
  }

  /** @param {number} atMs */
  onIdle(atMs) {
    this.#user.onIdle(atMs);
  }

  /** @param {number} atMs */
  onDrain(atMs) {
    this.#user.onDrain(atMs);
  }

  /** @type {ConnectionListener['onCloseFrame']} */
  onCloseFrame(code, reason) {
    this.#user.onCloseFrame(code, reason);
  }

  /** @type {ConnectionListener['onEnd']} */
  onEnd(failure) {
    clearInterval(this.#timer);
    this.#user.onEnd(failure);
  }
}
