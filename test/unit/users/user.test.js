import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { User } from '../../../src/users/user.js';
import { spy } from '../../support/fakes.js';
import { frame } from '../../support/frames.js';
import { SEED } from '../../support/properties.js';
import { closeFrame, FakeServer, TIMEOUT_MS } from '../../support/transport.js';

/** A user who is done once the server has said `replies` things. */
function arrive({ holdsOpen = false, isSending = true, replies = 1, needsConfirmation = false, setup = null } = {}) {
  const server = new FakeServer();
  const counter = spy({ connections: spy() });
  let awaitedCount = replies;
  const activity = spy({
    needsConfirmation,
    hasMoreToSend: false,
    isSilent: false,
    lastPayload: null,
    get isDone() {
      return awaitedCount <= 0;
    },
    get unansweredCount() {
      return Math.max(0, awaitedCount);
    },
    get undeliveredCount() {
      return Math.max(0, awaitedCount);
    },
    drive: () => awaitedCount > 0,
    onMessage: () => awaitedCount--,
  });
  const crowd = spy({
    holdsOpen,
    isSending,
    nowMs: server.clock.nowMs,
    connect: (listener) => server.connect(listener),
    quote: (text) => text.replace('hush', '*'),
  });
  const user = new User({ number: 0 }, { onlyListens: false, setUp: () => setup, act: () => activity }, crowd, counter);
  return {
    user,
    server,
    crowd,
    counter,
    wait(ms) {
      server.clock.stall(ms);
      user.checkTimeouts(server.clock.nowMs());
    },
    tally: () => ({
      dropped: counter.connections.callsTo('countDropped').length,
      lost: counter.callsTo('countLost').reduce((sum, [count]) => sum + count, 0),
      errors: counter.callsTo('countError').map(([code]) => code),
    }),
  };
}

function open(options) {
  const parts = arrive(options);
  parts.server.say(parts.server.acceptance);
  return parts;
}

/** At the end of a hold, with its ping sent. */
function held() {
  const parts = open({ holdsOpen: true, replies: 0 });
  parts.user.close(0);
  assert.deepEqual(parts.server.heard, ['ping']);
  return parts;
}

const CLEAN = { dropped: 0, lost: 0, errors: [] };
const dropped = (code, lost = 0) => ({ dropped: 1, lost, errors: [code] });

test('a user sets up, waits for the start, sends and closes', () => {
  const setup = spy({ advance: () => setup.callsTo('onMessage').length > 0 });
  const { user, server, crowd, tally } = open({ setup, isSending: false });
  const steps = () => crowd.calls.map(([name]) => name).join(' ');
  assert.equal(steps(), 'onOpened');
  server.say(frame(1, 'ack'));
  assert.deepEqual([steps(), user.isSending], ['onOpened onSettled', false]);
  crowd.isSending = true;
  user.onIdle(0);
  assert.deepEqual([user.isSending, server.heard], [true, []]);
  server.say(frame(1, 'reply'));
  server.say(closeFrame(1000));
  server.socket.emit('end');
  assert.deepEqual(
    [steps(), server.heard, tally()],
    ['onOpened onSettled onSending onFinished onEnded', ['close 1000'], CLEAN],
  );
});

test('a handshake that fails is a failure and no drop, and one that we break off is neither', () => {
  const refused = arrive();
  refused.server.say('HTTP/1.1 503 No\r\n\r\n');
  assert.deepEqual(
    [refused.counter.connections.callsTo('countFailed').length, refused.tally()],
    [1, { ...CLEAN, errors: ['http-503'] }],
  );
  const { user, counter, server } = arrive();
  user.windDown(0);
  assert.deepEqual([counter.calls, counter.connections.calls, server.socket.destroyed], [[], [], true]);
});

test('a Close before the replies is one drop, which loses them, with its reason filtered', () => {
  const { server, counter, tally } = open({ replies: 3 });
  server.say(frame(1, 'reply'), closeFrame(1008, 'bad hush'));
  server.reset();
  assert.deepEqual(tally(), dropped('closed-1008', 2));
  assert.equal(counter.callsTo('countError')[0][2](), 'the server sent Close: bad *');
});

test('a Close with the last reply is no drop, unless the connection was to be held', () => {
  for (const holdsOpen of [false, true]) {
    const { server, tally } = open({ holdsOpen });
    server.say(frame(1, 'reply'), closeFrame(1000));
    assert.deepEqual(tally(), holdsOpen ? dropped('closed-1000') : CLEAN);
  }
});

for (const [what, act, expected] of [
  ['a reset', ({ server }) => server.reset(), dropped('reset')],
  ['a hang-up', ({ server }) => server.socket.emit('end'), dropped('hang-up')],
  ['a Close with an error', ({ server }) => server.say(closeFrame(1011)), dropped('closed-1011')],
  ['silence', ({ wait }) => [1000, TIMEOUT_MS].map(wait), dropped('unresponsive')],
  ['a pong, and then a reset', ({ server }) => server.say(frame(10, '')) ?? server.reset(), CLEAN],
  ['a push, and then a reset', ({ server }) => server.say(frame(1, 'x')) ?? server.reset(), CLEAN],
  ['no pong, but an answer to our Close', ({ server, wait }) => wait(1000) ?? server.say(closeFrame(1000)), CLEAN],
]) {
  test(`at the end of a hold, ${what} is ${expected.dropped ? 'a drop' : 'no drop'}`, () => {
    const parts = held();
    act(parts);
    assert.deepEqual(parts.tally(), expected);
  });
}

test('messages that get no reply are confirmed by a pong and not by a push, and a refusal may cross the ping', () => {
  const { server, tally } = open({ replies: 0, needsConfirmation: true });
  server.say(frame(1, 'push'));
  assert.deepEqual(server.heard, ['ping']);
  server.say(closeFrame(1009));
  assert.deepEqual(tally(), dropped('closed-1009'));
});

test('giving up loses what is in flight, and abandons only a user who had more to do', () => {
  for (const holdsOpen of [false, true]) {
    const { user, counter, tally } = open({ holdsOpen, replies: 4 });
    user.giveUp({ code: 'reply-timeout', detail: '' });
    assert.deepEqual(tally(), { dropped: 0, lost: 4, errors: ['reply-timeout'] });
    assert.equal(counter.connections.callsTo('countAbandoned').length, Number(holdsOpen));
  }
});

test('whatever happens, a user settles, finishes and ends once, and is dropped at most once', async () => {
  const events = [
    ({ server }) => server.say(frame(1, 'reply')),
    ({ server }) => server.say(frame(10, '')),
    ({ server }) => server.say(closeFrame(1000)),
    ({ server }) => server.say(closeFrame(1011)),
    ({ server }) => server.reset(),
    ({ server }) => server.socket.emit('end'),
    ({ wait }) => wait(1000),
    ({ wait }) => wait(TIMEOUT_MS),
    ({ user, server }) => user.windDown(server.clock.nowMs()),
    ({ user, server }) => user.close(server.clock.nowMs()),
  ];
  const options = fc.record({
    holdsOpen: fc.boolean(),
    isSending: fc.boolean(),
    needsConfirmation: fc.boolean(),
    replies: fc.nat(2),
  });
  const property = fc.property(options, fc.array(fc.constantFrom(...events), { maxLength: 6 }), (chosen, story) => {
    const parts = open(chosen);
    for (const event of story) event(parts);
    parts.server.reset();
    for (const name of ['onSettled', 'onFinished', 'onEnded']) assert.equal(parts.crowd.callsTo(name).length, 1, name);
    assert.equal(parts.counter.connections.callsTo('noteClosed').length, 1);
    assert.ok(parts.tally().dropped <= 1 && parts.tally().lost <= chosen.replies);
  });
  await fc.assert(property, { seed: SEED, numRuns: 1000 });
});
