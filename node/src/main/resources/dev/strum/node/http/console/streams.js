// The streams, and one stream's columns, latest rows and rejects.

import { follow, identifier, poll, sql } from './api.js';
import { html, show } from './dom.js';
import { bytes, count, rate, Rates, text, time } from './format.js';
import { card, facts, link, note, rowTables, table } from './parts.js';

const SHOWN_ROWS = 15;

/** Of a longer stream, only new rows are shown. */
const MAX_REPLAYED_ROWS = 20_000;

export default function streams(main, signal, name) {
  (name === undefined ? listAll : showOne)(main, signal, name);
}

function listAll(main, signal) {
  const rates = new Rates();
  poll(signal, async () => show(main, html('h1', 'Streams'), html('section.card', table(await sql('SHOW STREAMS', signal), [
    ['Name', (stream) => link('streams', stream.name)],
    ['Result of', (stream) => (stream.query ? link('queries', stream.query) : text(null))],
    ['Rate', (stream) => rate(rates.note(stream.name, stream.rows)), 'number'],
    ['Rows', (stream) => count(stream.rows), 'number'],
    ['Late', (stream) => count(stream.late_rows), 'number'],
    ['Rejected', (stream) => count(stream.rejected_rows), 'number'],
    ['Size', (stream) => bytes(stream.bytes), 'number'],
    ['Watermark', (stream) => time(stream.watermark)],
  ], 'None yet. CREATE STREAM makes one.'))));
}

function showOne(main, signal, name) {
  const [top, latest, rejected, columns] = Array.from({ length: 4 }, () => html('div.stack'));
  main.append(top, latest, rejected, columns);
  const rates = new Rates();
  const followLatest = tail(latest, 'Latest rows', name, signal);
  const followRejected = tail(rejected, 'Rejected rows', `${name}_rejects`, signal);
  poll(signal, async () => {
    const stream = (await sql('SHOW STREAMS', signal)).find((each) => each.name.toLowerCase() === name.toLowerCase());
    if (!stream) throw new Error(`there is no stream ${name}`);
    const query = encodeURIComponent(`SET 'start' = 'now';\nSELECT * FROM ${identifier(name)}`);
    show(top, html('div.heading', html('h1', name), html('a.button', { href: `#sql/${query}` }, 'Query it')), html('section.card', facts({
      Rate: rate(rates.note(name, stream.rows)),
      Rows: count(stream.rows),
      Late: count(stream.late_rows),
      Rejected: count(stream.rejected_rows),
      Size: bytes(stream.bytes),
      Retention: stream.retention ?? 'for ever',
      Primaries: text(stream.primaries),
    })));
    followLatest(stream.rows);
    followRejected(stream.rejected_rows);
    show(columns, card('Definition', rowTables(await sql(`DESCRIBE ${identifier(name)}`, signal))));
  });
}

/**
 * Gives a function that begins to show a stream's latest rows, unless that is under way. It ends
 * with a failure, or when the page is hidden: all tabs share the six connections that a browser makes to a node.
 */
function tail(element, title, name, signal) {
  let current = null;
  document.addEventListener('visibilitychange', () => current?.abort(), { signal });
  return async (storedRows) => {
    if (current || document.hidden || storedRows === null) return;
    current = new AbortController();
    const isLong = storedRows > MAX_REPLAYED_ROWS;
    const script = `${isLong ? "SET 'start' = 'now';" : ''} SELECT * FROM ${identifier(name)}`;
    let rows = [];
    try {
      for await (const more of follow(script, { signal: AbortSignal.any([signal, current.signal]) })) {
        rows = [...more.toReversed(), ...rows].slice(0, SHOWN_ROWS);
        show(element, card(title, rowTables(rows, isLong ? 'None since this page came into view.' : 'None.')));
      }
    } catch (failure) {
      if (!current.signal.aborted) show(element, card(title, note(failure.message)));
      current = null;
    }
  };
}
