// What the console shows, and what its controls do. It asks the node again every second.

import {boardPath, get, request, token, unless} from './api.js';
import {drawBars, short} from './charts.js';
import {showCluster} from './cluster.js';
import {showLoad} from './load.js';
import {byId, confirmed, element, fillPicker, fillTable, grouped, redraw} from './page.js';

const REFRESH_MILLIS = 1000;
const HISTORY_MILLIS = 3000;
const MAX_BOARDS = 200;
const MAX_PERIODS = 10000;
const TOP_ROWS = 15;

/** It is replaced and never changed, so an answer to an earlier choice can tell that it is late. */
let choice = {board: null, period: '', tier: '', player: null, playerHex: null};
let historyShown = {choice: null, time: 0};
let actionProblem = '';

class Outdated extends Error {}

async function current(mine, answer) {
  const value = await answer;
  if (mine !== choice) throw new Outdated();
  return value;
}

function choose(changes) {
  choice = {...choice, ...changes};
  actionProblem = '';
  return report(showChoice);
}

const chooseBoard = board => choose({board, period: '', tier: ''});
const rowsName = mine => (mine.period ? `${mine.board}:${mine.period}` : mine.board);

const encodeHex = text => Array.from(new TextEncoder().encode(text), byte => byte.toString(16).padStart(2, '0')).join('');

/** Requests identify a player by bytes, since ids that are not UTF-8 can have the same text. */
const getPlayerHex = entry => entry.player_hex ?? encodeHex(entry.player);
const getPlayerLabel = entry => (entry.player_hex ? `${entry.player} (hex ${entry.player_hex})` : entry.player);

function choosePlayer(entry) {
  byId('player').value = entry.player_hex ? '' : entry.player;
  choose({player: getPlayerLabel(entry), playerHex: getPlayerHex(entry)}).then(() => byId('player-card').scrollIntoView({block: 'nearest'}));
}

async function showBoards() {
  const prefix = byId('board-filter').value;
  const [page, exact] = await Promise.all([
    get('v1/boards', {after: prefix, limit: MAX_BOARDS}),
    /^\.*$/.test(prefix) ? null : unless('no_such_board', get(boardPath(prefix))),
  ]);
  const boards = [...exact && exact.op !== 'redis' ? [exact] : [], ...page.boards].filter(each => each.board.startsWith(prefix));
  if (choice.board === null && boards.length > 0) choice = {...choice, board: boards[0].board};
  redraw(byId('boards'), [choice.board, boards.map(each => [each.board, short(each.size)])], () => boards.map(each =>
    element('li', {}, element('button', {ariaCurrent: each.board === choice.board, onclick: () => chooseBoard(each.board)},
      element('bdi', {}, each.board), element('span', {className: 'note'}, short(each.size))))));
  byId('boards-note').textContent = boards.length >= MAX_BOARDS ? 'There are more; type the start of a name.'
    : boards.length === 0 ? (prefix ? 'None begins like that.' : 'None yet. Try: rostrum board create cup') : '';
}

function showEntries(table, entries, mine) {
  const scores = entry => Object.keys(entry).filter(name => name.startsWith('score')).map(name => grouped(entry[name]));
  fillTable(table, [
    ['Rank', entry => grouped(entry.rank), true],
    ['Player', entry => [
      element('button', {onclick: () => choosePlayer(entry)}, element('bdi', {}, getPlayerLabel(entry))),
      element('bdi', {className: 'note'}, (entry.metadata ?? '').slice(0, 60)),
    ]],
    ['Score', entry => scores(entry).join(' / '), true],
  ], entries, entry => getPlayerHex(entry) === mine.playerHex);
}

/** Periods of the calendar have names that begin with a digit. */
const isSeason = period => period.period !== 'total' && /^[A-Za-z]/.test(period.period);

function showPeriods(periods, mine) {
  byId('period-picker').hidden = periods.length === 0;
  fillPicker(byId('period'), [['', 'current'],
    ...[...periods].reverse().map(each => [each.period, `${each.period} (${each.state})`])], mine.period);
  const open = periods.filter(each => isSeason(each) && each.state === 'open' && !(new Date(each.start) > Date.now() + 60000));
  const season = mine.period ? open.find(each => each.period === mine.period) : open.at(-1);
  byId('close-season').hidden = !season;
  byId('close-season').onclick = () => act(
    `Close ${season.period} of “${mine.board}”?`,
    'It takes no more scores. Unless the board has a review, its standings become final. This cannot be undone.',
    'Close season', () => request('POST', `${boardPath(mine.board)}/periods/close`, {period: season.period}));
}

function showDistribution(stats) {
  const bars = (stats.histogram ?? []).map(bucket =>
    ({value: bucket.count, title: `${grouped(bucket.min)} to ${grouped(bucket.max)}: ${grouped(bucket.count)} players`}));
  drawBars(byId('distribution'), bars, stats.count === 0 ? ['', ''] : [grouped(stats.min), grouped(stats.max)]);
  byId('distribution-note').textContent = stats.count === 0 ? 'No scores yet'
    : `Players by score · median ${grouped(stats.p50)} · top 1% from ${grouped(stats.order === 'asc' ? stats.p1 : stats.p99)}`;
}

async function showChoice() {
  const mine = choice;
  const board = mine.board === null ? null : await current(mine, unless('no_such_board', get(boardPath(mine.board))));
  ['top-card', 'player-card'].forEach(id => { byId(id).hidden = !board; });
  if (!board) {
    choice = {...mine, board: null, period: '', tier: ''};
    return showDistribution({count: 0});
  }
  const path = boardPath(rowsName(mine));
  const periods = board.periods ? (await current(mine, get(`${boardPath(mine.board)}/periods`, {limit: MAX_PERIODS}))).periods : [];
  showPeriods(periods, mine);
  const [top, stats, tiers] = await current(mine, Promise.all([
    mine.tier ? get(`${path}/tiers/top`, {tier: mine.tier, limit: TOP_ROWS}) : get(`${path}/top`, {limit: TOP_ROWS}),
    get(`${path}/stats`, {buckets: 32}),
    board.tiers ? get(`${path}/tiers`) : {tiers: []},
  ]));
  byId('board-name').textContent = mine.board;
  byId('board-size').textContent = `${grouped(stats.count)} ${stats.count === 1 ? 'player' : 'players'}`;
  byId('board-rules').textContent = [board.order.startsWith('desc') ? 'High scores first' : 'Low scores first',
    `op ${board.op}`, `ties ${board.ties}`, board.periods, board.guards].filter(Boolean).join(' · ');
  byId('tier-picker').hidden = !board.tiers;
  fillPicker(byId('tier'), [['', 'all'], ...tiers.tiers.map(each => [each.tier, `${each.tier} (${short(each.size)})`])], mine.tier);
  showEntries(byId('top'), top.entries, mine);
  showDistribution({...stats, order: board.order.split(',')[0]});
  if (mine.player !== null) await showPlayer(mine, board);
}

async function showPlayer(mine, board) {
  const path = boardPath(rowsName(mine));
  const id = {player_hex: mine.playerHex};
  const [standing, around] = await current(mine, Promise.all([
    unless('no_such_player', get(`${path}/standing`, id)), get(`${path}/around`, {...id, before: 2, after: 2})]));
  byId('found').hidden = false;
  byId('player-hint').hidden = true;
  byId('player-name').textContent = mine.player;
  showEntries(byId('around'), around.entries, mine);
  if (standing) {
    byId('standing').textContent = [`Rank ${grouped(standing.rank)} of ${grouped(standing.size)}`,
      `percentile ${Math.floor(10 * standing.percentile) / 10}`, standing.tier].filter(Boolean).join(' · ');
    offerBan(mine, false);
  }
  if (historyShown.choice !== mine || Date.now() - historyShown.time > HISTORY_MILLIS) {
    if (!standing) await explainAbsence(mine);
    await showHistory(mine, board);
  }
}

/** Asking goes through every board, so it is done once for each choice. */
async function explainAbsence(mine) {
  if (historyShown.choice === mine) return;
  const held = await current(mine, unless('forbidden', get('v1/player', {player_hex: mine.playerHex})));
  const bannedHere = held?.boards.some(each => each.board === mine.board && each.banned_here);
  byId('standing').textContent =
    held?.banned_everywhere ? 'Banned from all boards' : bannedHere ? 'Banned from this board' : 'Not on this board';
  offerBan(mine, bannedHere);
}

function offerBan(mine, banned) {
  const values = {player_hex: mine.playerHex, board: mine.board};
  byId('ban').textContent = banned ? 'Lift ban' : 'Ban';
  byId('ban').onclick = () => banned
    ? act(`Lift the ban on “${mine.player}”?`, `They return to “${mine.board}” with their score.`, 'Lift ban', () => request('DELETE', 'v1/bans', values))
    : act(`Ban “${mine.player}”?`, `They are hidden on “${mine.board}”. Their score is kept, and the ban can be lifted.`, 'Ban', () => request('PUT', 'v1/bans', values));
}

async function showHistory(mine, board) {
  let changes = [];
  let note = 'This board keeps none. Create it with --history.';
  if (board.history) {
    try {
      const page = await get('v1/player/history', {player_hex: mine.playerHex, board: rowsName(mine), limit: 8});
      changes = page.changes;
      note = page.behind > 0 ? 'The newest changes may be missing.' : changes.length === 0 ? 'No changes.' : '';
    } catch (failure) {
      note = failure.code === 'forbidden' ? 'It needs an admin token.' : failure.message;
    }
  }
  await current(mine);
  historyShown = {choice: mine, time: Date.now()};
  byId('history-note').textContent = note;
  fillTable(byId('history'), [
    ['When', change => new Date(change.time).toLocaleString([], {dateStyle: 'short', timeStyle: 'short'})],
    ['Why', change => [element('bdi', {}, change.reason ?? change.kind),
      element('span', {className: 'note'}, change.board.slice(mine.board.length + 1))]],
    ['Change', change => (change.delta > 0 ? '+' : '') + grouped(change.delta ?? ''), true],
    ['Score', change => grouped(change.score ?? ''), true],
  ], changes);
}

async function act(question, consequence, verb, action) {
  if (await confirmed(question, consequence, verb)) {
    const problem = await action().then(() => '', failure => failure.message);
    await choose({});
    actionProblem = problem;
    showProblem('');
  }
}

function showProblem(text) {
  byId('problem').textContent = text || actionProblem;
  byId('problem').hidden = !byId('problem').textContent;
}

function showSignIn(needed) {
  byId('sign-in').hidden = !needed;
  byId('sign-out').hidden = needed || !token.get();
  document.querySelector('main').hidden = needed;
}

async function report(work) {
  try {
    await work();
    showProblem('');
  } catch (failure) {
    if (failure.code === 'unauthorized') {
      showProblem(token.get() ? 'That token is wrong.' : '');
      token.forget();
      showSignIn(true);
    } else if (!(failure instanceof Outdated)) {
      showProblem(failure.code ? failure.message : 'The node does not answer. Trying again…');
    }
  }
}

async function refresh() {
  if (!document.hidden && byId('sign-in').hidden) {
    await report(async () => {
      await Promise.all([showCluster(), showBoards()]);
      showSignIn(false);
      await Promise.all([showChoice(), showLoad()]);
    });
  }
  setTimeout(refresh, REFRESH_MILLIS);
}

byId('board-filter').oninput = () => report(showBoards);
byId('period').onchange = event => choose({period: event.target.value});
byId('tier').onchange = event => choose({tier: event.target.value});
byId('find').onsubmit = event => {
  event.preventDefault();
  choosePlayer({player: byId('player').value});
};
byId('sign-in').onsubmit = event => {
  event.preventDefault();
  token.set(byId('token').value.trim());
  event.target.reset();
  event.target.hidden = true;
};
byId('sign-out').onclick = () => {
  token.forget();
  location.reload();
};
refresh();
