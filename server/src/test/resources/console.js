// Arguments: a node's HTTP port, its token, the port of a node without tokens, and a folder for screenshots.
const assert = require('node:assert/strict');
const {execSync} = require('node:child_process');
const {chromium} = require('playwright-core');

const [port, token, openPort, shots] = process.argv.slice(2);
const origin = `http://127.0.0.1:${port}`;
const SCRIPT = '<script>alert(1)</script>';

const api = (path, body) => fetch(`${origin}/v1/${path}`,
  {method: body ? 'POST' : 'GET', headers: {Authorization: `Bearer ${token}`}, body: JSON.stringify(body)}).then(reply => reply.json());

async function operate(browser) {
  const page = await browser.newPage({viewport: {width: 1280, height: 940}});
  const faults = [];
  page.on('dialog', dialog => faults.push(`a script ran: ${dialog.message()}`));
  page.on('pageerror', error => faults.push(error.message));
  page.on('request', request => request.url().startsWith(origin) || faults.push(`it fetched ${request.url()}`));
  const sees = (selector, text) => page.locator(selector, {hasText: text}).first().waitFor();
  const press = (selector, name) => page.locator(selector).getByRole('button', {name, exact: true}).click();

  await page.goto(origin);
  for (const attempt of ['wrong', token]) {
    await page.fill('#token', attempt);
    await press('#sign-in', 'Open');
    await (attempt === token ? sees('#top', SCRIPT) : sees('#problem', 'token is wrong'));
  }
  await page.click('#boards button:has-text("排行榜")');
  await sees('#top', '9,223,372,036,854,775,807');
  await page.click('#boards button:has-text("arena")');
  await page.selectOption('#tier', 'silver');
  await sees('#top', 'player:');
  await page.selectOption('#tier', '');

  await press('#top', '..');
  await sees('#standing', 'Rank 7 of 3,015');
  await page.fill('#player', '李小龙');
  await press('#find', 'Find');
  await sees('#around', 'kit');
  await sees('#history', '<b>boss</b>');
  await api('boards/arena/submit', {player: '李小龙', value: 250, reason: 'comeback'});
  await sees('#standing', 'Rank 1 of');
  await sees('#history', 'comeback');

  for (const end = Date.now() + 6000; Date.now() < end;) {
    await Promise.all([1, 2, 3, 4].map(number => api(`boards/arena/rank?player=player:${number}`)));
  }
  assert.ok(await page.locator('#distribution rect').count() > 10);
  assert.ok((await page.getAttribute('#throughput polyline', 'points')).split(' ').length > 2);
  await sees('#latency-note', '99th percentile');
  await page.screenshot({path: `${shots}/desktop.png`, fullPage: true});
  await page.setViewportSize({width: 375, height: 740});
  await page.emulateMedia({colorScheme: 'dark'});
  await page.waitForFunction(() => document.querySelector('#latency line').getAttribute('x2') < 330 && document.documentElement.scrollWidth <= 375);
  await page.screenshot({path: `${shots}/phone.png`, fullPage: true});

  await press('#top', SCRIPT);
  await sees('#standing', 'Rank 3 of');
  await page.click('#ban');
  await press('#confirm', 'Cancel');
  assert.deepEqual((await api('bans?board=arena')).bans, []);
  await page.click('#ban');
  await sees('#question', SCRIPT);
  await page.screenshot({path: `${shots}/confirm.png`});
  await press('#confirm', 'Ban');
  await sees('#standing', 'Banned from this board');

  await page.click('#close-season');
  await press('#confirm', 'Close season');
  await sees('#board-size', /^0 players/);
  await page.selectOption('#period', 'season-1');
  await sees('#top', '李小龙');
  assert.deepEqual(faults, []);
}

/** The first node's OpenAPI file stands in for another site's page. */
async function tryFromAnotherOrigin(browser) {
  const page = await browser.newPage();
  await page.goto(`${origin}/openapi.json`);
  const outcome = await page.evaluate(async url => {
    await fetch(`${url}/b/submit`, {method: 'POST', mode: 'no-cors', body: '{"player":"x","value":1}'}).catch(() => {});
    return fetch(url).then(() => 'read', () => 'blocked');
  }, `http://127.0.0.1:${openPort}/v1/boards`);
  assert.equal(outcome, 'blocked');
  const {refused} = /code="foreign_origin"} (?<refused>\d+)/.exec(await (await fetch(`http://127.0.0.1:${openPort}/metrics`)).text()).groups;
  assert.equal(refused, '2');
}

(async () => {
  const browser = await chromium.launch({executablePath: process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim()});
  try {
    await operate(browser);
    await tryFromAnotherOrigin(browser);
  } finally {
    await browser.close();
  }
})();
