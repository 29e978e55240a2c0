// The node's HTTP interface, which is all that the console uses.

import { askForToken, authorization } from './token.js';

/** How soon after its last line an answer that has failed is taken to break off. */
const BREAK_MILLIS = 500;

async function request(path, options) {
  const response = await fetch(path, { ...options, headers: authorization() });
  if (response.ok) return response;
  const { error } = await response.json();
  if (response.status === 401) askForToken(error);
  throw new Error(error);
}

export const get = async (path, signal) => (await request(path, { signal })).json();
export const post = (path) => request(path, { method: 'POST' });

export const identifier = (name) => '`' + name.replaceAll('`', '``') + '`';
export const literal = (text) => "'" + text.replaceAll("'", "''") + "'";

/** A number with more digits than a double holds is boxed, so that its JSON stays as it was written. */
const exactly = (name, value, context) => (typeof value === 'number' && /(\d\.?){16}/.test(context?.source)
  ? Object.assign(Object(value), { toJSON: () => JSON.rawJSON(context.source) })
  : value);

export const isNumber = (value) => typeof value === 'number' || value instanceof Number;

const pause = (millis) => new Promise((resume) => setTimeout(resume, millis));

/** Runs a script, and yields its rows in lists as they come. The first is empty, and tells that the answer has begun. */
export async function* follow(script, { signal, snapshot = false } = {}) {
  const response = await request(`/v1/sql?snapshot=${snapshot}`, { method: 'POST', body: script, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [partial, rows] = ['', []];
  for (;;) {
    // An answer that fails says why in its last line. Only the break that follows tells that from a row.
    const last = rows.at(-1) ?? {};
    const reason = Object.keys(last).length === 1 && last.error;
    const next = reader.read().catch((failure) => {
      throw reason && !signal?.aborted ? new Error(reason) : failure;
    });
    if (reason) {
      yield rows.splice(0, rows.length - 1);
      await Promise.race([next, pause(BREAK_MILLIS)]);
    }
    yield rows;
    const { done, value } = await next;
    if (done) return;
    const lines = (partial + value).split('\n');
    partial = lines.pop();
    rows = lines.filter(Boolean).map((line) => JSON.parse(line, exactly));
  }
}

/** All the rows of a script that ends. */
export async function sql(script, signal) {
  const lists = [];
  for await (const rows of follow(script, { signal })) lists.push(rows);
  return lists.flat();
}

/** Refreshes until the signal ends it: a second after the last refresh, and only while the page is seen. */
export async function poll(signal, refresh) {
  const trouble = document.getElementById('trouble');
  while (!signal.aborted) {
    try {
      await refresh();
      trouble.textContent = '';
    } catch (failure) {
      if (!signal.aborted) trouble.textContent = `This page is out of date: ${failure.message}`;
    }
    await pause(1000);
    await new Promise(requestAnimationFrame);
  }
}
