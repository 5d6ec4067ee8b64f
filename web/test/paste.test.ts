import assert from 'node:assert/strict'
import { test } from 'node:test'
import { button, errorOf, field, inspect, link, row, sees, startConsole, startUpstream, tab } from './harness/index.ts'
import { group, parse, saveConnector, section, template } from './harness/review.ts'
import { markup, startShop } from './harness/shop.ts'

const app = await startConsole()
const shop = await startShop()
const secret = 'sk_live_0123456789abcdef'
const charge = `curl -X POST '${shop.url}/v1/charges' -H 'Authorization: Bearer ${secret}' -d 'amount=2000&currency=usd'`

test("a paste is a working tool after two clicks, and a user's call of it is in the history", async (t) => {
  const page = await app.open(t, '/connectors/new')
  await inspect(page, 'new-connector')
  assert.equal(await page.getByRole('tab', { name: 'AI paste' }).count(), 0)
  await parse(page, 'cURL command', charge)
  await saveConnector(page, 'api')
  const call = (token: string) =>
    app.mcp(token, 'wick_execute', { tool_id: 'conn:api/post_charges', params: { amount: 5, currency: 'eur' } })
  assert.equal((await call(app.adminToken)).isError, false)
  const { body, headers } = shop.seen.at(-1) ?? {}
  assert.deepEqual([body, headers?.authorization], ['amount=5&currency=eur', `Bearer ${secret}`])

  const ana = 'ana@example.com'
  await app.api('POST', '/users', { email: ana })
  const token = await app.tokenFor(ana)
  assert.equal((await call(token)).isError, true)
  await app.api('POST', '/tags/custom:api/grant', { users: [ana] })
  assert.match((await call(token)).text, /9007199254740993/)
  await page.goto('/runs?instance=api&status=success')
  await link(row(page, ana), 'api/post_charges').waitFor()
})

test('templates and values follow a renamed or moved key, and a test shows what was sent', async (t) => {
  const page = await app.open(t, '/connectors/new')
  await parse(page, 'cURL command', charge)
  await field(section(page, 'Connector'), 'Name').fill('Payments')
  const preview = section(page, 'Preview')
  await sees(preview, 'Authorization: Bearer ********')

  await field(group(page, 'config auth_value'), 'Key').fill('api_key')
  await page.keyboard.press('Enter')
  await sees(template(page, 'Header value'), 'Bearer {{.cfg.api_key}}')
  await button(group(page, 'input currency'), 'Make it a config').click()
  await sees(template(page, 'Body'), '.cfg.currency')
  assert.equal(await field(section(page, 'First instance'), 'currency').inputValue(), 'usd')
  await field(section(page, 'Try it'), 'amount').fill('9007199254740993')
  await sees(preview, 'amount=9007199254740993&currency=usd')

  await button(page, 'Test').click()
  const result = section(page, 'Result')
  await sees(result, /HTTP 200 · [\d.]+ m?s/)
  await sees(group(result, 'Request'), 'amount=9007199254740993&currency=usd')
  await sees(group(result, 'Answer'), JSON.stringify(markup))
  assert.equal(shop.seen.at(-1)?.headers.authorization, `Bearer ${secret}`)
  assert.ok(!(await page.locator('main').innerText()).includes(secret))
  assert.equal(await page.locator('main img, main b').count(), 0)
  await inspect(page, 'review')

  await button(group(page, 'config base_url'), 'Make it an input').click()
  await sees(group(page, 'config base_url'), /can't be an input/)
  await button(group(page, 'config currency'), 'Make it an input').click()
  await sees(template(page, 'Body'), '.in.currency')
  await saveConnector(page, 'payments')
})

test('a refused paste, key or name stays as typed with the reason beside it, and leaving asks first', async (t) => {
  await app.api('POST', '/connectors', {
    definition: {
      key: 'taken',
      name: 'Taken',
      ops: [{ key: 'a', name: 'A', description: 'A.', request: { method: 'GET', url_template: shop.url } }],
    },
  })
  const page = await app.open(t, '/connectors/new')
  const long = `${charge} -d note=${'x'.repeat(8200)}`
  await parse(page, 'cURL command', long)
  assert.match(await errorOf(field(page, 'cURL command')), /8 KB/)
  assert.equal(await field(page, 'cURL command').inputValue(), long)
  await inspect(page, 'new-connector-failing')

  await parse(page, 'cURL command', charge)
  const key = field(group(page, 'input amount'), 'Key')
  await key.fill('currency')
  await button(page, 'Save connector').click()
  assert.match(await errorOf(key), /Another input has the key/)
  assert.equal(await key.inputValue(), 'currency')
  await sees(page, 'A field was refused')
  await key.fill('cents')

  const connectorKey = field(section(page, 'Connector'), 'Key')
  await connectorKey.fill('taken')
  await button(page, 'Save connector').click()
  assert.match(await errorOf(connectorKey), /taken/)
  await sees(template(page, 'Body'), '.in.cents')
  await inspect(page, 'review-failing')

  const asked = page.waitForEvent('dialog').then((dialog) => dialog.dismiss())
  await link(page.locator('main'), 'Connectors').click()
  await asked
  assert.equal(await connectorKey.inputValue(), 'taken')
})

test('a blank connector is built by keyboard, with completion and mistakes marked as they are typed', async (t) => {
  const echo = await startUpstream()
  const page = await app.open(t, '/connectors/new')
  await tab(page, 'Blank')
  await inspect(page, 'blank')
  const { keyboard } = page
  await field(section(page, 'Connector'), 'Name').fill(`Echo`)
  assert.equal(await button(page, 'Save connector').count(), 0)
  await button(page, 'Next').press('Enter')
  await group(page, 'Step 2 of 3: Configs').and(page.locator(':focus')).waitFor()
  await field(page, 'Base URL').fill(echo.url)
  await inspect(page, 'blank-configs')
  await button(page, 'Next').press('Enter')
  await field(group(page, 'Operation'), 'Name').fill('Find user')
  await button(page, 'Add input').press('Enter')
  await field(group(page, 'input input'), 'Key').fill('login')
  await keyboard.press('Tab')
  await group(page, 'input login').getByRole('switch', { name: 'Required' }).press('Space')

  const url = template(page, 'URL')
  await url.press('End')
  await keyboard.type('users/{{.in.lgin}}')
  assert.match(await errorOf(url), /lgin.*login/)
  assert.equal(await url.locator('.cm-lintRange-error').first().innerText(), '{{.in.lgin}}')
  await inspect(page, 'blank-failing')
  for (let left = 'lgin}}'.length; left > 0; left--) await keyboard.press('Backspace')
  await keyboard.type('l')
  const offers = page.locator('.cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)')
  await offers.getByRole('option', { name: '.in.login', selected: true }).waitFor()
  await keyboard.press('Enter')
  await sees(section(page, 'Preview'), `GET ${echo.url}/users/LOGIN`)

  await button(page, 'Save connector').press('Enter')
  const description = field(group(page, 'Operation'), 'Description').first()
  assert.match(await errorOf(description), /required/)
  await description.and(page.locator(':focus')).waitFor()
  await keyboard.type('Return one user.')
  await field(section(page, 'Try it'), 'login').fill('ana')
  await button(page, 'Test').press('Enter')
  await sees(section(page, 'Try it'), 'Success')
  assert.equal(echo.seen.at(-1)?.url, '/users/ana')
  await saveConnector(page, 'echo')
  await app.mcp(app.adminToken, 'wick_execute', { tool_id: 'conn:echo/find_user', params: { login: 'a/b' } })
  assert.equal(echo.seen.at(-1)?.url, '/users/a%2Fb')
})

test('the builder marks each step that has a problem, and leads to its field', async (t) => {
  const page = await app.open(t, '/connectors/new?tab=blank')
  const step = (name: string) => page.getByRole('navigation', { name: 'Steps' }).getByRole('button', { name })
  const focused = page.locator(':focus')
  const name = field(section(page, 'Connector'), 'Name')
  await step('Operations').click()
  await field(group(page, 'Operation'), 'Name').fill('Ping')
  await button(page, 'Save connector').click()
  await name.and(focused).waitFor()
  await step('Meta Fix').waitFor()
  await step('Operations Fix').waitFor()
  assert.equal(await step('Configs Fix').count(), 0)
  await inspect(page, 'blank-problems')
  await name.fill('Stepped')
  await step('Meta Fix').waitFor({ state: 'hidden' })
  await button(page, 'ops.ping.description').click()
  await field(group(page, 'Operation'), 'Description').and(focused).fill('Answer.')

  await button(page, 'Back').click()
  const key = field(group(page, 'config base_url'), 'Key')
  await key.fill('not a key')
  await button(page, 'Next').click()
  await step('Configs Fix').waitFor()
  await button(page, 'Save connector').click()
  assert.equal(await key.and(focused).inputValue(), 'not a key')
  await key.fill('base_url')
  await button(page, 'Next').click()
  await saveConnector(page, 'stepped')
})
