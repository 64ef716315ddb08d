// What a user is put together from, and what it needs of the load around it.

/** @import { Failure } from '../base/errors.js' */
/** @import { Handshake } from '../plan/handshake-plan.js' */
/** @import { Connection, ConnectionListener } from '../transport/connection.js' */

/**
 * @typedef {object} Identity It outlives the user's connections.
 * @property {number} number Its place among all users of its target, over all workers and shards.
 * @property {number} serial The same over all targets, which may be one server.
 * @property {import('../plan/template.js').Values} values
 * @property {number} dueAtMs When it was to connect.
 * @property {number | null} leavesAfterMs When on the schedule a stage takes it away.
 * @property {boolean} listens It opened ahead of the schedule, to hear whether the server speaks unasked.
 */

/** @typedef {{ end(atMs: number): void }} Pause */

/**
 * @typedef {object} Actor The user, as its setup and its activity see it.
 * @property {boolean} isSending
 * @property {boolean} isClosing
 * @property {(atMs: number) => void} onIdle
 * @property {() => void} continueSoon
 * @property {Crowd['addPause']} addPause
 * @property {(count: number, failure: Failure) => void} lose
 * @property {(failure: Failure) => void} drop
 * @property {(failure: Failure) => void} giveUp
 * @property {(failure: Failure) => void} abandon
 * @property {(text: string) => string} quote
 */

/**
 * @typedef {object} Setup What happens once on each connection, before anything is timed.
 * @property {(atMs: number) => boolean} advance Whether it is done.
 * @property {(payload: Buffer, atMs: number) => void} onMessage
 * @property {() => void} onPong
 * @property {Buffer | null} [lastPayload]
 * @property {() => void} [end] Nothing more can be sent.
 */

/**
 * @typedef {object} Activity The timed part.
 * @property {boolean} hasMoreToSend
 * @property {boolean} isDone
 * @property {boolean} isSilent The server has let a timeout pass, and has answered nothing since.
 * @property {boolean} needsConfirmation No reply shows that its messages were taken.
 * @property {number} unansweredCount
 * @property {number} undeliveredCount What is lost if the connection ends now.
 * @property {Buffer | null} lastPayload One that the plan does not hold, and that the server may quote.
 * @property {(atMs: number) => boolean} drive Sends what a closed loop may. Returns whether there is more to come.
 * @property {(atMs: number, plannedAtMs: number) => void} send Open loop: one message.
 * @property {() => void} flush
 * @property {() => void} [noteDrop]
 * @property {() => void} stopSending
 * @property {() => void} [leave] Cuts pauses and waits short, as the window's end does.
 * @property {(chunk: Buffer, length: number, atMs: number, isSending: boolean) => boolean} takeBytes
 * @property {(payload: Buffer, atMs: number, isSending: boolean) => void} onMessage
 * @property {(atMs: number) => void} expire
 * @property {() => void} [end] Nothing more can be sent.
 */

/**
 * @typedef {object} UserKind What the users of one target do.
 * @property {boolean} onlyListens
 * @property {number} maxPayload The largest message to accept.
 * @property {(url: string, handshake: Handshake) => { url: string, handshake: Handshake }} address What to dial.
 * @property {() => void} noteUnasked The server has been heard to speak unasked.
 * @property {(user: Actor, connection: Connection, identity: Identity, atMs: number) => Setup | null} setUp
 * @property {(user: Actor, connection: Connection, identity: Identity, setup: Setup | null) => Activity | null} act
 */

/**
 * @typedef {object} Member The user, as the load sees it.
 * @property {number} number
 * @property {boolean} hasMoreToSend
 * @property {(atMs: number) => void} onIdle
 * @property {(atMs: number, plannedAtMs: number) => void} sendPlanned
 * @property {(atMs: number) => void} stopSending
 * @property {(atMs: number) => void} checkTimeouts
 * @property {(atMs: number) => void} close
 * @property {(atMs: number) => void} leave
 * @property {(atMs: number) => void} windDown
 * @property {(failure: Failure) => void} abandon
 */

/**
 * @typedef {object} Crowd The load, as a user sees it.
 * @property {boolean} isSending Users that are ready may start.
 * @property {boolean} holdsOpen Users that have finished wait for the others.
 * @property {() => number} nowMs
 * @property {(listener: ConnectionListener, identity: Identity) => Connection} connect
 * @property {(user: Member) => void} defer Calls `onIdle` once all sockets have been read.
 * @property {(pause: Pause, untilMs: number) => void} addPause
 * @property {(text: string, identity: Identity, payload: Buffer | null) => string} quote
 * @property {(identity: Identity, connection: Connection, handshakeMs: number, atMs: number) => void} onOpened
 * @property {() => void} onSettled It is ready, or never will be.
 * @property {(user: Member, identity: Identity, atMs: number) => void} onSending
 * @property {(identity: Identity, failure: Failure, lostCount: number) => void} onDropped
 * @property {(pingedAtMs: number) => void} onConfirmed The ping behind its last message has been answered.
 * @property {() => void} onFinished
 * @property {(user: Member, identity: Identity, hadOpened: boolean, failure: Failure | null) => void} onEnded
 */

export {};
