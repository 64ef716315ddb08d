import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Sweeper } from '../../../src/load/sweeper.js';

const countingUser = () => ({
  checkedCount: 0,
  checkTimeouts() {
    this.checkedCount++;
  },
});

async function sweepUntil(groups, isDone) {
  const sweeper = new Sweeper(groups, 20);
  while (!isDone()) await sleep(5);
  sweeper.stop();
}

test('every user is checked as often as the others, and none after the end', { timeout: 20_000 }, async () => {
  const groups = [1234, 0, 500, 1].map((length) => new Set(Array.from({ length }, countingUser)));
  const counts = () => groups.flatMap((users) => [...users].map(({ checkedCount }) => checkedCount));
  await sweepUntil(groups, () => Math.min(...counts()) >= 3);
  const atEnd = counts();
  assert.ok(Math.max(...atEnd) - Math.min(...atEnd) <= 1);
  await sleep(60);
  assert.deepEqual(counts(), atEnd);
});

test('a stream of newcomers does not keep an old user from being checked again', { timeout: 20_000 }, async () => {
  const old = countingUser();
  const users = new Set([old]);
  let arrivedCount = 0;
  const newcomer = () => ({
    checkTimeouts() {
      users.delete(this);
      if (arrivedCount++ < 1e6) users.add(newcomer());
    },
  });
  users.add(newcomer());
  await sweepUntil([users], () => old.checkedCount >= 3);
  assert.equal(arrivedCount, old.checkedCount);
});

test('nobody is checked after an end that comes while the sockets are read', { timeout: 20_000 }, async () => {
  const user = countingUser();
  const sweeper = new Sweeper([new Set([user])], 0);
  // Due with the sweeper's timer and behind it, so it runs between that timer and the next turn.
  await sleep(1);
  sweeper.stop();
  const countAtEnd = user.checkedCount;
  await sleep(20);
  assert.equal(user.checkedCount, countAtEnd);
});
