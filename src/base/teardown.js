/** Things to undo, last first. */
export class Teardown {
  /** @type {(() => unknown)[]} */
  #steps = [];

  /** @param {() => unknown} step */
  add(step) {
    this.#steps.push(step);
  }

  async run() {
    for (let step = this.#steps.pop(); step; step = this.#steps.pop()) {
      // A step that fails, as on a host that is gone, must not keep the rest from running.
      await Promise.resolve()
        .then(step)
        .catch(() => {});
    }
  }
}
