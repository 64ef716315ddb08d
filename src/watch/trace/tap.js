import { formatTime } from '../../base/quantity.js';
import { OPENING_STEP } from '../../plan/script.js';
import { meaningOf } from './meaning.js';
import { readSent } from './sent-frames.js';
import { spyOn, wrapMethod } from './spy.js';

/** @import { Connection } from '../../transport/connection.js' */
/** @import { User } from '../../users/user.js' */
/** @import { Counted } from './meaning.js' */
/** @import { Entry, Transcript } from './transcript.js' */

/** Follows one user and its connection. It decides nothing, and only tells what they did. */
export class Tap {
  /** @type {Counted | null} Set while a message from the server is being dealt with. */
  counted = null;
  /** @type {Record<string, unknown>} Its row of --data, and its captures. */
  #data = {};
  /** @type {string | null} The step that is writing. */
  #step = null;
  #isReady = false;
  #hasSteps = false;
  /** The protocol's own opening is under way. */
  #isOpening = false;
  /** @type {Buffer[] | null} What has come in answer to the upgrade, until that is told. */
  #answer = [];
  #name;
  #transcript;

  /**
   * @param {string} name
   * @param {Transcript} transcript
   */
  constructor(name, transcript) {
    this.#name = name;
    this.#transcript = transcript;
  }

  /** @param {Entry[] | Promise<Entry[]>} entries */
  #tell(entries) {
    this.#transcript.add({ name: this.#name, data: this.#data }, entries);
  }

  /** @param {string} meaning */
  note(meaning) {
    this.#tell([{ direction: 'neither', meaning }]);
  }

  /** @param {User} user */
  watchUser(user) {
    spyOn(user, 'onMessage', () => Object.assign(this.counted ?? {}, { reachedUser: true }));
    // The fast path for echoes would keep them from the parser, and so from view.
    wrapMethod(user, 'takeBytes', () => false);
    spyOn(user, 'onOpen', (handshakeMs) => this.#tellAnswer(`upgraded, ${formatTime(handshakeMs)}`, true));
    spyOn(user, 'onCloseFrame', (code, reason) =>
      this.#tell([{ direction: 'in', meaning: `Close ${code}`, words: reason }]),
    );
    wrapMethod(user, 'onEnd', (proceed) => {
      this.#tellAnswer('not upgraded', false);
      proceed();
      this.note('ended');
    });
  }

  /** @param {import('../../users/steps/session.js').Session} session */
  watchSteps({ channel, steps, data }) {
    this.#hasSteps = true;
    this.#isOpening = channel.hasOpening;
    this.#data = data;
    /** @type {(step: string, proceed: () => void) => void} */
    const within = (step, proceed) => {
      this.#step = step;
      try {
        proceed();
      } finally {
        this.#step = null;
      }
    };
    // A step declares its name just before it sends.
    let declared = '';
    spyOn(steps, 'declare', (name) => {
      declared = name;
    });
    wrapMethod(channel, 'open', (proceed) => within(`opening (${OPENING_STEP})`, proceed));
    wrapMethod(channel, 'request', (proceed) => within(`step ${declared}`, proceed));
    wrapMethod(channel, 'send', (proceed) => within(`step ${declared}, awaits no reply`, proceed));
  }

  noteReady() {
    this.#isReady = true;
  }

  /**
   * @param {Connection} connection
   * @param {() => boolean} isUntimed Of the write that is under way.
   */
  watchConnection(connection, isUntimed) {
    spyOn(connection, 'onRead', (chunk, length) => this.#answer?.push(Buffer.from(chunk.subarray(0, length))));
    spyOn(connection, 'write', (bytes) => {
      if (this.#answer) this.#tell([{ direction: 'out', meaning: 'upgrade', head: bytes.toString() }]);
      else this.#tell(readSent(bytes, connection.negotiated().extensions, this.#meaningOfWrite(isUntimed())));
    });
    spyOn(connection, 'onPing', () => this.#tell([{ direction: 'in', meaning: 'ping', isChatter: true }]));
    spyOn(connection, 'onPong', () => this.#tell([{ direction: 'in', meaning: 'pong', isChatter: true }]));
    wrapMethod(connection, 'onMessage', (proceed, payload, isBinary) =>
      this.#tellMessage(proceed, Buffer.from(payload), Boolean(isBinary)),
    );
  }

  /**
   * @param {string} meaning
   * @param {boolean} isUpgraded What follows the head is then frames, and not a body.
   */
  #tellAnswer(meaning, isUpgraded) {
    const text = Buffer.concat(this.#answer ?? []).toString();
    this.#answer = null;
    const [head, ...rest] = text.split('\r\n\r\n');
    if (text) this.#tell([{ direction: 'in', meaning, head, words: isUpgraded ? '' : rest.join(' ') }]);
  }

  /**
   * @param {() => void} proceed
   * @param {Buffer} payload
   * @param {boolean} isBinary
   */
  #tellMessage(proceed, payload, isBinary) {
    /** @type {Counted} */
    const counted = { isInLogin: !this.#isReady && !this.#hasSteps, isOpening: this.#isOpening };
    // It takes its place now, ahead of what it sets off, and gets its words once that is known.
    this.#tell(
      Promise.resolve().then(() => [
        {
          direction: 'in',
          meaning: meaningOf(counted),
          payload,
          isBinary,
          isChatter: counted.tookMs === undefined && !counted.error,
        },
      ]),
    );
    this.counted = counted;
    try {
      proceed();
    } finally {
      this.counted = null;
      if (counted.step === OPENING_STEP) this.#isOpening = false;
    }
  }

  /**
   * @param {boolean} isUntimed
   * @returns {Pick<Entry, 'meaning' | 'isChatter'>}
   */
  #meaningOfWrite(isUntimed) {
    const { counted } = this;
    if (this.#step) return { meaning: this.#step };
    if (!isUntimed) return { meaning: this.#isReady ? 'message' : 'first message' };
    if (!counted) return { meaning: 'heartbeat', isChatter: true };
    counted.isAnswered = true;
    return { meaning: counted.reachedUser ? "the protocol's answer" : 'answer to the heartbeat', isChatter: true };
  }
}
