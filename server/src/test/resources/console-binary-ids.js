// Bans the second of two players whose ids decode to the same text. Argument: a node's HTTP port.
const {execSync} = require('node:child_process');
const {chromium} = require('playwright-core');

(async () => {
  const browser = await chromium.launch({executablePath: process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim()});
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${process.argv[2]}`);
    await page.locator('#top button').nth(1).click();
    await page.locator('#standing', {hasText: 'Rank 2 of 2'}).waitFor();
    await page.locator('#player-name', {hasText: 'hex fe'}).waitFor();
    await page.click('#ban');
    await page.click('#yes');
    await page.locator('#standing', {hasText: 'Banned from this board'}).waitFor();
  } finally {
    await browser.close();
  }
})();
