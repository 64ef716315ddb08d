import { createWriteStream } from 'node:fs';
import { visible } from '../../base/visible.js';

/** From the second column: an erase from the top left corner would make tmux keep each frame in its history. */
const ERASE_DOWN = '\r \x1b[J\r';
/** A line that is wider than it looks, as in a double-width script, must not take two rows. */
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/**
 * A frame at the bottom of a terminal. The cursor rests at the frame's top, so erasing needs no count of its rows,
 * which a resize would change.
 */
export class Screen {
  #terminal;
  /** Node's own stream blocks the process on a terminal that is slow, or paused with Ctrl-S. */
  #writer;
  #shown = '';
  #eraseAtExit = () => this.#terminal.write(ERASE_DOWN);
  #onResize;

  /**
   * @param {NodeJS.WriteStream & { fd: number }} terminal
   * @param {() => void} onResize
   */
  constructor(terminal, onResize) {
    this.#terminal = terminal;
    this.#onResize = onResize;
    this.#writer = createWriteStream('', { fd: terminal.fd, autoClose: false }).on('error', () => {});
    terminal.on('resize', onResize);
    process.on('exit', this.#eraseAtExit);
  }

  /** The last one is left free, since terminals differ on what follows a write to it. */
  get columns() {
    return (this.#terminal.columns || 80) - 1;
  }

  get rows() {
    return Math.max(1, (this.#terminal.rows || 24) - 1);
  }

  /**
   * A frame is skipped while the last one is still on its way.
   * @param {string[]} lines
   */
  draw(lines) {
    const fitting = lines.slice(0, this.rows);
    const frame = fitting.map((line) => visible(line).slice(0, this.columns)).join('\n');
    if (frame === this.#shown || this.#writer.writableLength > 0) return;
    this.#shown = frame;
    const toTop = fitting.length > 1 ? `\r\x1b[${fitting.length - 1}A` : '\r';
    this.#writer.write(ERASE_DOWN + WRAP_OFF + frame + WRAP_ON + toTop);
  }

  /**
   * Text that stays, above the next frame.
   * @param {string} text
   */
  print(text) {
    this.#shown = '';
    this.#writer.write(ERASE_DOWN + text);
  }

  async close() {
    this.#terminal.off('resize', this.#onResize);
    await new Promise((resolve) => this.#writer.write(ERASE_DOWN, resolve));
    process.off('exit', this.#eraseAtExit);
  }
}
