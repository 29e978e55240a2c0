// The nodes in their places on the ring, and how each fares.

import { get, poll, post, sql } from './api.js';
import { html, show, svg } from './dom.js';
import { bytes, millis, percent, Rates, text } from './format.js';
import { action, badge, card, colour, facts } from './parts.js';

const RADIUS = 150;
const MAX_LISTED = 8;

export default function ring(main, signal) {
  const [heading, outcome, content] = [html('div.heading'), html('p', { role: 'status' }), html('div.split')];
  main.append(heading, outcome, content);
  const rates = new Rates();
  const switchable = get('/v1/demo', signal).then((demo) => demo.nodes, () => []);
  poll(signal, async () => {
    // The status comes even when the catalog, and so the list of queries, is out of reach.
    const listing = sql('SHOW QUERIES', AbortSignal.any([signal, AbortSignal.timeout(2000)])).catch(() => []);
    const [status, queries, switches] = await Promise.all([get('/v1/status', signal), listing, switchable]);
    show(heading, html('h1', 'Ring'), status.tolerates_failure
      ? html('span.badge.good', 'any one node can be lost')
      : html('span.badge.busy', 'a loss could stop it'));
    show(content,
      card('Places', drawing(status), html('ul.risks', status.risks.map((risk) => html('li', risk)))),
      html('div.stack', status.nodes.map((node, index) =>
        html('section.card.node', { 'data-key': node.name, class: colour(index) },
          html('div.heading', html('h2', node.name), badge(node.state), html('span.note', node.address),
            switches.includes(node.name) && power(node, outcome)),
          node.state === 'up' && figures(node, rates),
          html('p.chips', roles(node, status, queries).map((role) => html('span', role)))))));
  });
}

function power(node, outcome) {
  const [label, verb] = node.state === 'up' ? ['Kill', 'stop'] : ['Start', 'start'];
  return action(`${label} ${node.name}`, outcome, () => post(`/v1/demo/${encodeURIComponent(node.name)}/${verb}`));
}

function figures({ name, load, disk, clock, clock_offset_micros: offset }, rates) {
  const cores = rates.note(name, load.cpu_seconds);
  return facts({
    [`CPU, of ${load.cores} cores`]: percent(cores && cores / load.cores),
    Heap: bytes(load.heap_bytes),
    Stored: disk.full ? `${bytes(disk.used_bytes)}, full` : bytes(disk.used_bytes),
    'Clock offset': clock === 'synchronised' ? millis(offset / 1000) : text(clock),
  });
}

function roles({ name, tags }, { arcs, time_server: timeServer }, queries) {
  const listed = (words, items) => items.length > 0
    && `${words} ${items.slice(0, MAX_LISTED).join(', ')}${items.length > MAX_LISTED ? ` and ${items.length - MAX_LISTED} more` : ''}`;
  return [
    timeServer?.name === name && 'time server',
    listed('leads arcs', arcs.filter((arc) => arc.leader === name).map((arc) => arc.arc)),
    listed('copies arcs', arcs.filter((arc) => arc.leader !== name && arc.members.includes(name)).map((arc) => arc.arc)),
    listed('coordinates', queries.filter((query) => query.coordinator === name).map((query) => query.name)),
    listed('tags', tags),
  ].filter(Boolean);
}

/** Outside, what each live node owns: the stretch before it. Inside, the catalog's arcs, in their leaders' colours. */
function drawing({ nodes, arcs }) {
  const colours = new Map(nodes.map((node, index) => [node.name, colour(index)]));
  const turnOf = (node) => parseInt(node.id.slice(0, 8), 16) / 2 ** 32;
  const live = nodes.filter((node) => node.state === 'up').sort((one, other) => turnOf(one) - turnOf(other));
  return svg('svg.ring', { viewBox: '-250 -205 500 410', role: 'img', 'aria-label': 'The nodes on the ring' },
    live.map((node, at) => stretch(RADIUS, turnOf(live.at(at - 1)), turnOf(node), colours.get(node.name), 'owned')),
    arcs.map(({ arc, leader }) => [
      stretch(RADIUS - 38, arc / arcs.length + 0.006, (arc + 1) / arcs.length - 0.006, colours.get(leader), 'arc'),
      svg('text.faint', point(RADIUS - 58, (arc + 0.5) / arcs.length), arc)]),
    svg('text.total', { y: -6 }, `${live.length} of ${nodes.length}`),
    svg('text.faint', { y: 22 }, 'nodes up'),
    nodes.map((node) => {
      const [centre, label] = [point(RADIUS, turnOf(node)), point(RADIUS + 26, turnOf(node))];
      const side = Math.abs(label.x) < 40 ? 'middle' : label.x < 0 ? 'end' : 'start';
      return svg('g', { 'data-key': node.name, class: colours.get(node.name) },
        svg('circle.member', { cx: centre.x, cy: centre.y, r: 12, class: node.state }),
        svg('text', { ...label, style: { textAnchor: side } }, node.name));
    }));
}

const point = (radius, turn) => ({ x: radius * Math.sin(2 * Math.PI * turn), y: -radius * Math.cos(2 * Math.PI * turn) });

function stretch(radius, from, to, tint, kind) {
  const length = to > from ? to - from : to - from + 1;
  return svg(`circle.${kind}`, { r: radius, pathLength: 1, 'stroke-dasharray': `${length} 1`, transform: `rotate(${360 * from - 90})`, class: tint });
}
