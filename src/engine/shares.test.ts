import { expect, test } from 'vitest';
import { limits } from '../workflow/limits.ts';
import { Shares } from './shares.ts';

const PLACE = limits.runningExecutionBytes;
const bulksOf = (length) => Array.from({ length }, () => ({ needed: 0, taken: 0 }));

test('executions that outgrow their share stop their own workflow, and no other, until they leave', () => {
  const [shares, bulks] = [new Shares(20), bulksOf(3)];
  shares.take('lists', 10);
  for (const bulk of bulks) shares.growTo('lists', bulk, 5 * PLACE);
  shares.giveBack('lists', 7);
  expect([...shares.quotas(['lists', 'other'], 100)]).toEqual([['other', 9]]);
  for (const bulk of bulks) shares.release('lists', bulk);
  shares.giveBack('lists', 3);
  expect([...shares.quotas(['lists'], 100)]).toEqual([['lists', 10]]);
});

test('only as many begin as have room for what the last one grew to', () => {
  const shares = new Shares(100);
  const beginning = () => bulksOf(20).filter((bulk) => shares.reserve('lists', bulk));
  const [first] = beginning();
  shares.growTo('lists', first, 20 * PLACE);
  shares.release('lists', first, 20 * PLACE);
  const begun = beginning();
  expect(begun).toHaveLength(3);
  for (const bulk of begun) shares.release('lists', bulk, 0);
  expect(beginning()).toHaveLength(20);
});
