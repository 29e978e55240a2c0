// Runs a script, and shows its rows as they come.

import { follow } from './api.js';
import { Chart } from './chart.js';
import { html, show } from './dom.js';
import { count } from './format.js';
import { card, rowTables } from './parts.js';

const SHOWN_ROWS = 200;
const FIRST_SCRIPT = '-- Ctrl+Enter runs the script. A SELECT follows its streams until you stop it.\nSHOW STREAMS';

export default function editor(main, signal, script) {
  const source = html('textarea', { rows: 7, spellcheck: 'false', 'aria-label': 'SQL script' });
  const snapshot = html('input', { type: 'checkbox' });
  const [progress, failure, results] = [html('span.note'), html('p.alert', { role: 'alert' }), html('div.stack')];
  const stop = html('button', { disabled: true, onclick: () => current.abort() }, 'Stop');
  let current = new AbortController();
  source.value = script ?? sessionStorage.getItem('script') ?? FIRST_SCRIPT;
  source.oninput = () => sessionStorage.setItem('script', source.value);
  source.onkeydown = (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) run();
  };
  main.append(html('h1', 'SQL'), html('section.card', source, html('p.actions',
    html('button.primary', { onclick: run }, 'Run'), stop, html('label', snapshot, 'Snapshot of the rows so far'), progress)), failure, results);

  async function run() {
    current.abort();
    const mine = (current = new AbortController());
    const chart = new Chart();
    let [rows, total, isRunning, frame] = [[], 0, true, 0];
    const draw = () => {
      frame = 0;
      if (mine !== current) return;
      stop.disabled = !isRunning;
      progress.textContent = `${count(total)} ${total === 1 ? 'row' : 'rows'}${isRunning ? ' so far' : ''}`;
      show(results, chart.hasPoints() && card('Chart', chart.draw(source.offsetWidth, draw)),
        total > 0 && card(total > SHOWN_ROWS ? `The last ${SHOWN_ROWS} rows` : 'Rows', rowTables(rows)));
    };
    failure.textContent = '';
    draw();
    try {
      for await (const more of follow(source.value, { signal: AbortSignal.any([signal, mine.signal]), snapshot: snapshot.checked })) {
        more.forEach((row) => chart.add(row));
        rows = [...rows, ...more].slice(-SHOWN_ROWS);
        total += more.length;
        frame ||= setTimeout(draw, 200);
      }
    } catch (cause) {
      if (!mine.signal.aborted) failure.textContent = cause.message;
    }
    isRunning = false;
    draw();
  }
}
