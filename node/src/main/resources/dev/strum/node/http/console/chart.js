// Lines over time. The first timestamp column is the time, and the first other text names the line.

import { isNumber } from './api.js';
import { html, svg } from './dom.js';
import { colour } from './parts.js';

const [MAX_LINES, MAX_POINTS] = [8, 600];
const [HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [260, 56, 12, 10, 26];
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)?$/;
const figure = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 });

export class Chart {
  #lines = new Map();
  #measures = new Set();
  #chosen;
  #isPartial = false;

  add(row) {
    const { _op: change, ...cells } = row;
    const texts = Object.values(cells).filter((value) => typeof value === 'string');
    const millis = texts.map(millisOf).find(Number.isFinite);
    if (millis === undefined) return;
    const name = texts.find((value) => Number.isNaN(millisOf(value))) ?? '';
    if (!this.#lines.has(name) && this.#lines.size === MAX_LINES) {
      this.#isPartial = true;
      return;
    }
    const points = this.#lines.get(name) ?? this.#lines.set(name, new Map()).get(name);
    // The halves of an update come in either order, so a retraction may find its row replaced.
    if (change !== '-U' && change !== '-D') points.set(millis, cells);
    else if (JSON.stringify(points.get(millis)) === JSON.stringify(cells)) points.delete(millis);
    if (points.size > MAX_POINTS) points.delete(points.keys().next().value);
    Object.keys(cells).filter((column) => isNumber(cells[column])).forEach((column) => this.#measures.add(column));
  }

  hasPoints() {
    return this.#measures.size > 0;
  }

  /** Takes what to call when another measure has been chosen. */
  draw(width, redraw) {
    const measure = this.#chosen ?? [...this.#measures][0];
    const lines = [...this.#lines].map(([name, points]) => ({
      name,
      points: [...points].map(([millis, cells]) => [millis, cells[measure]])
        .filter(([, value]) => isNumber(value)).sort(([one], [other]) => one - other),
    }));
    const choice = (column) => html('button', {
      'aria-pressed': String(column === measure),
      onclick: () => {
        this.#chosen = column;
        redraw();
      },
    }, column);
    return [
      html('p.actions', [...this.#measures].map(choice)),
      plot(lines, width, measure),
      html('p.legend', lines.map(({ name }, index) => name && html('span', { class: colour(index) }, name)),
        this.#isPartial && html('i', `the first ${MAX_LINES} only`)),
    ];
  }
}

/** NaN unless the text is a timestamp. One with no zone is taken for UTC, as the axis is. */
function millisOf(text) {
  const moment = text.match(TIMESTAMP);
  return moment ? Date.parse(moment[1] ? text : `${text}Z`) : NaN;
}

function plot(lines, width, measure) {
  const all = lines.flatMap((line) => line.points);
  const times = scale(all.map(([millis]) => millis), LEFT, width - RIGHT);
  const values = scale(all.map(([, value]) => value), HEIGHT - BOTTOM, TOP);
  const clock = (millis) => new Date(millis).toISOString().replace('T', ' ').slice(...(times.span > 864e5 ? [0, 16] : [11, 19]));
  return svg('svg.chart', { viewBox: `0 0 ${width} ${HEIGHT}`, role: 'img', 'aria-label': `${measure} over time` },
    roundSteps(values).map((value) => [
      svg('line', { x1: LEFT, x2: width - RIGHT, y1: values.place(value), y2: values.place(value) }),
      svg('text.faint', { x: LEFT - 8, y: values.place(value), 'text-anchor': 'end' }, figure.format(value))]),
    ['start', 'middle', 'end'].map((anchor, at) => {
      const millis = times.low + (at * times.span) / 2;
      return svg('text.faint', { x: times.place(millis), y: HEIGHT - 8, 'text-anchor': anchor }, clock(millis));
    }),
    lines.map(({ points }, index) => points.length > 0 && svg('path', {
      class: colour(index),
      d: `M${points.map(([millis, value]) => `${times.place(millis).toFixed(1)} ${values.place(value).toFixed(1)}`).join('L')}h0`,
    })));
}

function scale(numbers, from, to) {
  const [least, most] = numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : [0, 0];
  const [low, span] = least < most ? [least, most - least] : [least - 1, 2];
  return { low, span, place: (number) => from + ((number - low) / span) * (to - from) };
}

function roundSteps({ low, span }) {
  const unit = 10 ** Math.floor(Math.log10(span / 3));
  const step = unit * [1, 2, 5, 10].find((factor) => span / (unit * factor) <= 6);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor((low + span) / step) - first + 1 }, (unused, at) => (first + at) * step);
}
