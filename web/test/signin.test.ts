import assert from 'node:assert/strict'
import { test } from 'node:test'
import type { Page } from 'playwright-core'
import { admin, button, errorOf, field, inspect, row, sees, startConsole } from './harness/index.ts'

const app = await startConsole()
const password = 'a few unrelated words'

async function signIn(page: Page, email: string, typed: string) {
  await field(page, 'Email').fill(email)
  await field(page, 'Password').fill(typed)
  await page.keyboard.press('Enter')
}

async function signOut(page: Page, email: string) {
  await button(page, `Account: ${email}`).click()
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
  await button(page, 'Sign in').waitFor()
}

test('the link that up prints signs the first admin in, once', async (t) => {
  const printed = /\S+\/welcome#\S+/.exec(app.output.join('\n'))?.[0] ?? assert.fail('up printed no link')
  const page = await app.open(t, printed, null)
  await sees(page, admin)
  await inspect(page, 'welcome')
  await button(page, 'Skip for now').click()
  await button(page, `Account: ${admin}`).waitFor()
  assert.equal(await page.evaluate(() => document.cookie), '')

  const second = await app.open(t, printed, null)
  await sees(second, 'This link has been used')
  await inspect(second, 'welcome-spent')
})

test('an invited user sets a password, changes it, signs out and signs in at the page they asked for', async (t) => {
  const email = 'ana@example.com'
  await app.api('POST', '/users', { email })
  const inviter = await app.open(t, `/admin/users/${email}`)
  await button(inviter, 'Sign-in link').click()
  await button(inviter, 'Make link').click()
  const invitation = await inviter.getByText('/welcome#').innerText()
  await inspect(inviter, 'invitation')
  const page = await app.open(t, invitation, null)
  await field(page, 'New password').fill('short')
  await button(page, 'Save and sign in').click()
  await sees(page, 'Use from 12 to 256 characters')
  await field(page, 'New password').fill(password)
  await button(page, 'Save and sign in').click()

  await button(page, `Account: ${email}`).click()
  await page.getByRole('menuitem', { name: 'Account' }).click()
  await field(page, 'Current password').fill('not the password')
  await field(page, 'New password').fill(`${password} more`)
  await button(page, 'Save password').click()
  assert.match(await errorOf(field(page, 'Current password')), /not your current password/)
  await inspect(page, 'account')
  await field(page, 'Current password').fill(password)
  await button(page, 'Save password').click()
  await sees(page, 'Password saved')

  await signOut(page, email)
  await signIn(page, email, password)
  await sees(page, 'The email or the password is wrong')
  await inspect(page, 'sign-in')
  await signIn(page, email, `${password} more`)
  await page.getByRole('heading', { name: 'Account' }).waitFor()
})

test('a user who is disabled is signed out at their next step', async (t) => {
  await app.api('POST', '/users', { email: 'bo@example.com' })
  const page = await app.open(t, '/account', 'bo@example.com')
  await sees(page, 'You have none yet')
  await app.api('POST', '/apply', { users: [{ email: 'bo@example.com', disabled: true }] })
  await page.reload()
  await button(page, 'Sign in').waitFor()
})

test('what was typed outlasts the sign-in, but is not shown to the next user', async (t) => {
  const email = 'cy@example.com'
  await app.api('POST', '/users', { email })
  const page = await app.open(t, '/account', email)
  await field(page, 'New password').fill(password)
  await button(page, 'Save password').click()
  await sees(page, 'Password saved')

  await page.goto('/tokens')
  const again = page.getByRole('dialog', { name: 'Sign in again' })
  async function expireWhileTyping() {
    await button(page, 'New token').click()
    await field(page, 'Name').fill('half-typed')
    await page.context().clearCookies()
    await button(page, 'Create token').click()
    await again.waitFor()
  }
  await expireWhileTyping()
  await inspect(page, 'sign-in-again')
  await signIn(page, email, 'not the password')
  await sees(again, 'The email or the password is wrong')
  await signIn(page, email, password)
  await again.waitFor({ state: 'hidden' })
  await button(page, 'Create token').click()
  await button(page, 'Done').click()
  await row(page, 'half-typed').waitFor()

  await expireWhileTyping()
  await signIn(page, 'ana@example.com', `${password} more`)
  await button(page, 'Account: ana@example.com').waitFor()
  assert.equal(await page.getByRole('dialog').count(), 0)
})
