import { NumberInput } from '@mantine/core'
import { useNavigate, useParams } from '@tanstack/react-router'
import { api, type Schemas } from '@/api/client'
import { useApi, useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { ConfirmButton } from '@/ui/dialogs'
import { wholeNumber } from '@/ui/fields'
import { Form, useApiForm } from '@/ui/Form'
import { ButtonLink, TextLink } from '@/ui/links'
import { Page, PageTabs, Section } from '@/ui/Page'
import { Danger, DangerSection } from '@/ui/parts'
import { Loaded } from '@/ui/states'
import { IdentitySection } from '../signin/IdentitySection'
import { SignInLinkButton } from '../signin/SignInLinkButton'
import { Connections } from '../tokens/Connections'
import { NewTokenButton, TokenTable } from '../tokens/parts'
import { ApproveButton, UserFields } from './UserFields'
import { specOf, UserStatus } from './UserTable'
import { ViewAs } from './ViewAs'

export default function User() {
  const path = useParams({ from: '/admin/users/$user' })
  const query = useApi('/users/{user}', { params: { path } })
  const user = query.data
  const actions = user && (
    <>
      <ButtonLink variant="default" to="/runs" search={{ user: user.email }}>
        Runs
      </ButtonLink>
      {!user.service && !user.identity && <SignInLinkButton email={user.email} />}
      <ApproveButton user={user} />
    </>
  )
  return (
    <Page
      title={user?.email ?? path.user}
      description={user?.name}
      parent={<TextLink to="/admin/users">Users</TextLink>}
      badges={user && <UserStatus user={user} />}
      actions={actions}
    >
      <Loaded query={query}>
        {(user) => (
          <PageTabs
            tabs={[
              {
                value: 'profile',
                label: 'Profile',
                content: (
                  <>
                    <Profile user={user} />
                    {user.identity && <IdentitySection identity={user.identity} />}
                    <DangerZone user={user} />
                  </>
                ),
              },
              { value: 'view', label: 'View as this user', content: <ViewAs user={user} /> },
              {
                value: 'tokens',
                label: 'Tokens',
                content: (
                  <>
                    <Section title="Their tokens" actions={<NewTokenButton user={user.email} />} plain>
                      <TokenTable user={user.email} />
                    </Section>
                    <Connections user={user.email} />
                  </>
                ),
              },
            ]}
          />
        )}
      </Loaded>
    </Page>
  )
}

const replace = (id: string, revision: number, body: Schemas['UserSpec']) =>
  api.put('/users/{user}', { params: { path: { user: id }, query: { revision } }, body })

function Profile({ user }: { user: Schemas['User'] }) {
  const form = useApiForm({
    initial: { ...specOf(user), rate_limit_rpm: user.rate_limit_rpm ?? '' },
    revision: user.revision,
    done: 'Saved.',
    save: (spec, revision) => replace(user.id, revision, { ...spec, rate_limit_rpm: Number(spec.rate_limit_rpm) }),
  })
  return (
    <Form form={form} submit="Save" bar>
      <Section title="Profile and access">
        <UserFields inputProps={form.getInputProps} />
        <NumberInput
          label="Calls a minute"
          description="To all instances together."
          placeholder="No limit"
          maw={560}
          {...wholeNumber}
          {...form.getInputProps('rate_limit_rpm')}
        />
      </Section>
    </Form>
  )
}

function DangerZone({ user }: { user: Schemas['User'] }) {
  const { id, email } = user
  const navigate = useNavigate()
  const setStatus = (status: Schemas['UserStatus']) => () => replace(id, user.revision, { ...specOf(user), status })
  const enable = useChange(setStatus('approved'), { done: `${email} is enabled.` })
  const disabled = user.status === 'disabled'
  const toggle = disabled ? (
    <ChangeButton variant="default" change={enable}>
      Enable user
    </ChangeButton>
  ) : (
    <ConfirmButton
      label="Disable user"
      title={`Disable ${email}?`}
      done={`${email} is disabled.`}
      action={setStatus('disabled')}
    >
      All their access ends from the next call.
    </ConfirmButton>
  )
  const remove = (
    <ConfirmButton
      label="Delete user"
      title={`Delete ${email}?`}
      typed={email}
      done={`${email} is deleted.`}
      action={() => api.delete('/users/{user}', { params: { path: { user: id } } })}
      onDone={() => navigate({ to: '/admin/users', ignoreBlocker: true })}
    >
      Their tokens are deleted with them. This can't be undone.
    </ConfirmButton>
  )
  return (
    <DangerSection>
      <Danger title={disabled ? 'Disabled' : 'Disable'} action={toggle}>
        A disabled user keeps their tags and tokens, and can use none of them.
      </Danger>
      <Danger title="Delete" action={remove}>
        Their runs stay in the history.
      </Danger>
    </DangerSection>
  )
}
