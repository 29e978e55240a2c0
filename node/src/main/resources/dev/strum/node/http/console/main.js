// Opens the page that the address names: `#page` or `#page/name`.

import activity from './activity.js';
import editor from './editor.js';
import queries from './queries.js';
import ring from './ring.js';
import streams from './streams.js';
import { offerSignOut } from './token.js';
import topics from './topics.js';

/** A page fills its element, and keeps it current until its signal ends. */
const PAGES = new Map(Object.entries({ ring, queries, sql: editor, streams, topics, activity }));
let visit = new AbortController();

function open() {
  const [wanted, name] = location.hash.slice(1).split('/').map(decodeURIComponent);
  const page = PAGES.has(wanted) ? wanted : 'ring';
  for (const tab of document.querySelectorAll('nav a')) {
    tab.ariaCurrent = tab.hash === `#${page}` ? 'page' : null;
    if (tab.ariaCurrent) document.title = `${name ?? tab.textContent} · Strum`;
  }
  visit.abort();
  visit = new AbortController();
  const main = document.createElement('main');
  document.querySelector('main').replaceWith(main);
  document.getElementById('trouble').textContent = '';
  PAGES.get(page)(main, visit.signal, name);
}

addEventListener('hashchange', open);
offerSignOut();
open();
