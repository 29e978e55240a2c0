// The pieces that pages share.

import { isNumber } from './api.js';
import { html } from './dom.js';
import { text } from './format.js';

const COLOURS = 8;
const TONES = { up: 'good', running: 'good', claimed: 'good', finished: 'plain', down: 'bad', failing: 'bad', blocked: 'bad' };

export const colour = (index) => `colour-${index % COLOURS}`;
export const badge = (state) => html('span.badge', { class: TONES[state] ?? 'busy' }, text(state));
export const link = (page, name) => html('a', { href: `#${page}/${encodeURIComponent(name)}` }, name);
export const card = (title, ...content) => html('section.card', { 'data-key': title }, html('h2', title), content);
export const note = (words) => html('p.note', words);

export const facts = (values) =>
  html('dl.facts', Object.entries(values).map(([name, value]) => html('div', html('dt', name), html('dd', value))));

/** A column is `[heading, cell, kind]`. The kind is `number`, `prose`, `value` or nothing. */
export function table(rows, columns, ifEmpty) {
  if (rows.length === 0) return note(ifEmpty);
  return html('div.scroll', { tabindex: 0 }, html('table',
    html('thead', html('tr', columns.map(([heading, , kind]) => html('th', { scope: 'col', class: kind }, heading)))),
    html('tbody', rows.map((row) => html('tr', columns.map(([, cell, kind]) => html('td', { class: kind }, cell(row))))))));
}

/** Rows of any results: a table for each run of them that has the same columns. */
export function rowTables(rows, ifEmpty) {
  const columnsOf = (row) => JSON.stringify(Object.keys(row));
  const starts = [...rows.keys()].filter((at) => at === 0 || columnsOf(rows[at]) !== columnsOf(rows[at - 1]));
  return rows.length === 0 ? note(ifEmpty) : starts.map((start, at) => rowTable(rows.slice(start, starts[at + 1])));
}

function rowTable(rows) {
  const spell = (value) => (value instanceof Object ? JSON.stringify(value) : value === null ? html('i', 'NULL') : String(value));
  const kind = (name) => (rows.some((row) => isNumber(row[name])) ? 'number' : 'value');
  return table(rows, Object.keys(rows[0]).map((name) => [name, (row) => spell(row[name]), kind(name)]));
}

/** A button whose work is under way until its promise settles. It says how that went in `outcome`. */
export function action(label, outcome, work) {
  const onclick = async () => {
    outcome.className = 'note';
    outcome.textContent = `${label}…`;
    try {
      await work();
      outcome.textContent = `${label}: done.`;
    } catch (failure) {
      outcome.className = 'alert';
      outcome.textContent = failure.message;
    }
  };
  return html('button', { 'data-key': label, onclick }, label);
}
