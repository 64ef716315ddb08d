/** The connection that opens ahead of the others, to hear whether the server speaks unasked. */
export class Scout {
  #beganAtMs = Number.NaN;
  #setupMs = Number.NaN;
  /** @type {(() => void) | null} Set while it waits for another user to be ready. */
  #release = null;
  #clock;

  /** @param {import('./ticker.js').Clock} clock */
  constructor(clock) {
    this.#clock = clock;
  }

  begin() {
    this.#beganAtMs = this.#clock.nowMs();
  }

  /** Some user is ready, or never will be. The first is the scout, if there is one. */
  onSettled() {
    if (Number.isNaN(this.#setupMs)) this.#setupMs = this.#clock.nowMs() - this.#beganAtMs;
    this.#release?.();
  }

  /**
   * It has set up ahead of the others. Were it to send at once, their setup would be in the rates.
   * @param {() => void} letSend
   */
  awaitOthers(letSend) {
    if (!(this.#setupMs > 0)) return letSend();
    const timer = this.#clock.setTimeout(() => this.#release?.(), this.#setupMs);
    this.#release = () => {
      this.#release = null;
      this.#clock.clearTimeout(timer);
      letSend();
    };
  }
}
