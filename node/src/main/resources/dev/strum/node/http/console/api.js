// The node's HTTP interface, which is all that the console uses.

import { askForToken, authorization } from './token.js';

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

/** A whole number too large for a double stays as it was written. */
const exactly = (name, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;

/** Runs a script, and yields its rows in lists as they come. */
export async function* follow(script, { signal, snapshot = false } = {}) {
  const response = await request(`/v1/sql?snapshot=${snapshot}`, { method: 'POST', body: script, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  let last;
  for (;;) {
    // An answer that fails says why in its last line, and then breaks off.
    const { done, value } = await reader.read().catch((failure) => {
      throw last?.error && !signal?.aborted ? new Error(last.error) : failure;
    });
    if (done) return;
    const lines = (partial + value).split('\n');
    partial = lines.pop();
    const rows = lines.filter(Boolean).map((line) => JSON.parse(line, exactly));
    last = rows.at(-1) ?? last;
    yield rows;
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
    await new Promise((resume) => setTimeout(() => requestAnimationFrame(resume), 1000));
  }
}
