// Draws bars and lines in SVG, at the size of their box.

const LEFT = 42;
const BOTTOM = 18;
const TOP = 6;

export const short = value =>
  new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3}).format(value);

function shape(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

/** Draws the axes, and then the marks that a function makes from the scales. */
function draw(box, greatest, [first, last], marks) {
  const {clientWidth: width, clientHeight: height} = box;
  const power = 10 ** Math.floor(Math.log10(greatest || 1));
  const ceiling = power * [1, 2, 4, 6, 8, 10].find(step => step * power >= greatest);
  const x = share => LEFT + share * Math.max(0, width - LEFT);
  const y = value => TOP + (1 - value / ceiling) * (height - TOP - BOTTOM);
  box.replaceChildren(shape('svg', {role: 'img', 'aria-labelledby': `${box.id}-note`},
    ...[0, ceiling / 2, ceiling].flatMap(value => [
      shape('line', {x1: x(0), x2: x(1), y1: y(value), y2: y(value)}),
      shape('text', {x: LEFT - 6, y: y(value) + 4, 'text-anchor': 'end'}, short(value)),
    ]),
    shape('text', {x: x(0), y: height - 3}, first),
    shape('text', {x: x(1), y: height - 3, 'text-anchor': 'end'}, last),
    ...marks(x, y)));
}

/** A bar has a value and a title. One that is not zero is always visible. */
export function drawBars(box, bars, edges) {
  draw(box, Math.max(0, ...bars.map(bar => bar.value)), edges, (x, y) => bars.map((bar, index) => {
    const height = bar.value === 0 ? 0 : Math.max(1.5, y(0) - y(bar.value));
    const width = Math.max(1, x(1 / bars.length) - x(0) - 2);
    return shape('rect', {x: x(index / bars.length), y: y(0) - height, width, height, rx: 1}, shape('title', {}, bar.title));
  }));
}

/** A line is a list of points: how far along it is, from 0 to 1, and its value. */
export function drawLines(box, lines, edges) {
  draw(box, Math.max(0, ...lines.flat().map(([, value]) => value)), edges, (x, y) =>
    lines.map(points => shape('polyline', {points: points.map(([share, value]) => `${x(share)},${y(value)}`).join(' ')})));
}
