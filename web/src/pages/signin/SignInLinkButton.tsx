import { Group, Stack, Text } from '@mantine/core'
import { api } from '@/api/client'
import { useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { CodeView } from '@/ui/CodeView'
import { DialogButton } from '@/ui/dialogs'
import { Time } from '@/ui/format'

/** Invites a user, or resets their password. */
export function SignInLinkButton({ email }: { email: string }) {
  return (
    <DialogButton label="Sign-in link" variant="default">
      {() => <NewLink email={email} />}
    </DialogButton>
  )
}

function NewLink({ email }: { email: string }) {
  const make = useChange(() => api.post('/users/{user}/link', { params: { path: { user: email } } }))
  return (
    <Stack>
      <Text>Whoever opens the link signs in once as {email}, and can set the password. Send it privately.</Text>
      {make.data ? (
        <>
          <CodeView label="Sign-in link" text={make.data.url} />
          <Text size="sm" c="dimmed">
            It works until <Time at={make.data.expires_at} />.
          </Text>
        </>
      ) : (
        <Group justify="flex-end">
          <ChangeButton change={make}>Make link</ChangeButton>
        </Group>
      )}
    </Stack>
  )
}
