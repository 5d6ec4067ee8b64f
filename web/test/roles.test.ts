import assert from 'node:assert/strict'
import { test } from 'node:test'
import {
  button,
  errorOf,
  field,
  finish,
  inspect,
  link,
  pick,
  row,
  save,
  sees,
  startConsole,
  startUpstream,
  tab,
  type Schemas,
} from './harness/index.ts'

const siem = await startUpstream(() => ({ body: '{}' }))
const upstream = await startUpstream()
const app = await startConsole({ WICKGATE_SIEM_JSONL_URL: siem.url })

const connector = (key: string, name: string) => ({
  key,
  name,
  configs: [{ key: 'api_key', label: 'API key', secret: true, required: true }],
  ops: [
    {
      key: 'read',
      name: 'Read',
      description: 'Read it.',
      request: { method: 'GET', url_template: upstream.url, headers: { 'X-Key': '{{.cfg.api_key}}' } },
    },
  ],
})
await app.api('POST', '/apply', {
  connectors: [connector('wiki', 'Wiki'), connector('billing', 'Billing')],
  instances: [{ id: 'wiki', connector: 'wiki', config: { api_key: 'shared-key' } }],
  groups: [{ name: 'security' }],
  users: [
    { email: 'ana@example.com', tags: ['custom:wiki'] },
    { email: 'bo@example.com' },
    { email: 'cy@example.com', groups: ['security'] },
  ],
})

test('an owner, once made, sees their own connector and no page of the admins', async (t) => {
  const page = await app.open(t, '/admin/users/bo@example.com')
  await pick(field(page, 'Roles'), 'owner:wiki')
  await save(page)
  await inspect(page, 'user-roles')
  await field(page, 'Name').fill('Bo')
  await save(page)

  const owner = await app.open(t, '/connectors', 'bo@example.com')
  await row(owner, 'Wiki').waitFor()
  assert.equal(await row(owner, 'Billing').count(), 0)
  assert.equal(await link(owner, 'Users').count(), 0)
  await inspect(owner, 'owner-connectors')
  await owner.goto('/instances/wiki?tab=access')
  await sees(owner, 'Only an admin changes who may use it')
  assert.equal(await button(owner, 'Open to all').count(), 0)
  await owner.goto('/admin/trail')
  await sees(owner, 'This page is for admins')
})

test('an auditor, by a group, verifies the trail and sees its stream', async (t) => {
  const page = await app.open(t, '/admin/groups/security')
  await pick(field(page, 'Roles'), 'auditor')
  await save(page)

  const auditor = await app.open(t, '/', 'cy@example.com')
  await link(auditor, 'Audit trail').click()
  await button(auditor, 'Verify').click()
  await sees(auditor, 'The trail is intact')
  await row(auditor, new URL(siem.url).host).waitFor()
  await inspect(auditor, 'trail')
  await field(auditor, 'Earlier checkpoint').fill(`changes:999:${'0'.repeat(32)}`)
  await button(auditor, 'Verify').click()
  await row(auditor, 'The tail was cut').waitFor()
  await inspect(auditor, 'trail-cut')
  assert.ok(siem.seen.some(({ body }) => body.includes('"type":"change"')))
})

test('an auditor is offered no change', async (t) => {
  await app.api('POST', '/toolsets', { key: 'reading', tools: ['conn:wiki/read'] })
  const page = await app.open(t, '/', 'cy@example.com')
  const shown = {
    '/connectors': 'Billing',
    '/connectors/wiki?tab=settings': 'Details',
    '/connectors/wiki?tab=versions': 'Version 1',
    '/instances/wiki': 'API key',
    '/instances/wiki?tab=operations': 'Read it.',
    '/instances/wiki?tab=access': 'ana@example.com',
    '/instances/wiki?tab=settings': 'Privacy',
    '/toolsets': 'reading',
    '/toolsets/reading': 'conn:wiki/read',
    '/admin/users': 'bo@example.com',
    '/admin/users/bo@example.com': 'Profile and access',
    '/admin/users/bo@example.com?tab=tokens': 'No tokens yet',
    '/admin/groups/security': 'cy@example.com',
    '/admin/tags/custom:wiki': 'ana@example.com',
    '/admin/providers': 'No provider yet',
  }
  for (const [path, text] of Object.entries(shown)) {
    await page.goto(path)
    await sees(page.getByRole('main'), text)
    const offered = page.locator(
      'main :is(button:not([role=tab], [aria-label^=Copy]), form :is(input, textarea):not([type=search], [type=hidden]), a[href$="/new"], a[href$="/edit"]):not(:disabled):visible',
    )
    assert.deepEqual(await offered.evaluateAll((all) => all.map(({ outerHTML }) => outerHTML.slice(-150))), [], path)
  }
})

test('the link in a refused call leads to where the user enters their own key', async (t) => {
  const settings = await app.open(t, '/instances/wiki')
  await tab(settings, 'Settings')
  await field(settings, 'Each user brings their own credentials').check()
  await field(settings, 'Keep content out of the audit trail').check()
  await save(settings)
  await inspect(settings, 'instance-privacy')
  const { spec } = await app.api<Schemas['Instance']>('GET', '/instances/wiki')
  assert.deepEqual([spec.per_user, spec.omit_content], [true, true])

  const token = await app.tokenFor('ana@example.com')
  const call = () => app.mcp(token, 'wick_execute', { tool_id: 'conn:wiki/read' })
  const page = await app.open(t, /http\S+/.exec((await call()).text)?.[0] ?? '', 'ana@example.com')
  await sees(page, `sent only to ${upstream.url}`)
  await button(page, 'Connect').click()
  assert.match(await errorOf(field(page, 'API key')), /Enter your own API key/)
  await inspect(page, 'credential')
  await field(page, 'API key').fill('ana-key-0123')
  await button(page, 'Connect').click()
  await button(page, 'Replace').waitFor()
  assert.equal(await field(page, 'API key').inputValue(), '')
  await call()
  assert.deepEqual(
    upstream.seen.map(({ headers }) => headers['x-key']),
    ['ana-key-0123'],
  )

  await button(page, 'Disconnect').click()
  await finish(page, 'Disconnect')
  assert.ok((await call()).isError)
  await link(page, 'Credentials').click()
  await row(page, 'Not connected').waitFor()
  await inspect(page, 'credentials')
})
