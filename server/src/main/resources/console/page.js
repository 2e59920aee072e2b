// Builds the page's parts. Text from the node only ever becomes a text node.

export const byId = id => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Scores are text, and may be beyond what a double holds. */
export const grouped = score => (/^-?\d+$/.test(score) ? BigInt(score).toLocaleString('en') : String(score));

const drawn = new WeakMap();

/** Replaces a node's children only if their data has changed, and keeps the focus on the same button. */
export function redraw(node, data, children) {
  const key = JSON.stringify(data);
  if (drawn.get(node) !== key) {
    drawn.set(node, key);
    const focused = node.contains(document.activeElement) && document.activeElement.textContent;
    node.replaceChildren(...children());
    [...node.querySelectorAll('button')].find(button => button.textContent === focused)?.focus({preventScroll: true});
  }
}

/** A column is a title, what gives a row's cell, and whether that is a number. */
export function fillTable(table, columns, rows, isChosen = () => false) {
  const cell = (tag, [, , numeric], content) => element(tag, {className: numeric ? 'number' : ''}, ...[content].flat());
  redraw(table, [rows, rows.map(isChosen)], () => rows.length === 0 ? [] : [
    element('tr', {}, ...columns.map(column => cell('th', column, column[0]))),
    ...rows.map(row => element('tr', {className: isChosen(row) ? 'chosen' : ''},
      ...columns.map(column => cell('td', column, column[1](row))))),
  ]);
}

/** An option is a value and its label. An open list is left alone. */
export function fillPicker(select, options, value) {
  if (document.activeElement !== select || select.length !== options.length || select.value !== value) {
    redraw(select, options, () => options.map(([each, label]) => new Option(label, each)));
    select.value = value;
  }
}

export function confirmed(question, consequence, verb) {
  const dialog = byId('confirm');
  byId('question').textContent = question;
  byId('consequence').textContent = consequence;
  byId('yes').textContent = verb;
  dialog.returnValue = 'no';
  dialog.showModal();
  return new Promise(resolve => { dialog.onclose = () => resolve(dialog.returnValue === 'yes'); });
}
