import { Button, Group, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useLocation } from '@tanstack/react-router'
import { api, invalid } from '@/api/client'
import { useChange } from '@/api/queries'
import { CardPage } from '@/ui/CardPage'
import { ChangeButton } from '@/ui/ChangeButton'
import { Form, useApiForm } from '@/ui/Form'
import { ButtonLink } from '@/ui/links'
import { Failure, Loading } from '@/ui/states'
import { NewPassword } from './NewPassword'

/** Where a one-time link leads. Opening it spends nothing. */
export default function Welcome() {
  const secret = useLocation({ select: ({ hash }) => hash })
  const link = useQuery({
    queryKey: ['link', secret],
    queryFn: () => api.post('/session/link/check', { body: { secret } }),
    staleTime: 'static',
  })
  return (
    <CardPage title="Welcome">
      {link.isPending && <Loading />}
      {link.data && <Accept secret={secret} email={link.data.email} />}
      {link.error && (
        <>
          <Failure error={link.error} />
          <ButtonLink to="/" variant="default">
            Go to sign-in
          </ButtonLink>
        </>
      )}
    </CardPage>
  )
}

function Accept({ secret, email }: { secret: string; email: string }) {
  const spend = (password?: string) => api.post('/session/link', { body: { secret, password } })
  const onDone = () => location.replace('/')
  const skip = useChange(() => spend(), { onDone })
  const form = useApiForm({
    initial: { password: '' },
    save: ({ password }) =>
      password ? spend(password) : Promise.reject(invalid('password', 'type a password, or skip this for now')),
    onDone,
  })
  return (
    <Form form={form} unguarded>
      <Text>
        This link signs you in once, as <b>{email}</b>. Choose a password for next time.
      </Text>
      <NewPassword email={email} {...form.getInputProps('password')} />
      <Group gap="xs">
        <Button type="submit" loading={form.change.isPending}>
          Save and sign in
        </Button>
        <ChangeButton variant="default" change={skip}>
          Skip for now
        </ChangeButton>
      </Group>
    </Form>
  )
}
