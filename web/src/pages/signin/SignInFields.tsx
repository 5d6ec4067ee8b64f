import { Button, Divider, TextInput } from '@mantine/core'
import { api } from '@/api/client'
import { useApi } from '@/api/queries'
import { Form, useApiForm } from '@/ui/Form'
import { Failure } from '@/ui/states'

interface Props {
  email?: string
  /** The page must stay as it is, so a provider's sign-in opens in another tab. */
  inPlace?: boolean
}

export function SignInFields({ email = '', inPlace }: Props) {
  const { data: options } = useApi('/session', undefined, { refetchOnWindowFocus: false })
  const form = useApiForm({
    initial: { email, password: '' },
    save: (body) => api.post('/session', { body }),
    onDone: () => inPlace || location.reload(),
  })
  const back = new URLSearchParams({ next: inPlace ? '/' : location.pathname + location.search })
  return (
    <>
      {options?.problem && <Failure error={options.problem} />}
      {options?.providers.map(({ name, url }) => (
        <Button
          key={url}
          component="a"
          href={`${url}?${back}`}
          target={inPlace ? '_blank' : undefined}
          variant="default"
        >
          Continue with {name}
        </Button>
      ))}
      {Boolean(options?.providers.length) && <Divider label="or" />}
      <Form form={form} submit="Sign in" unguarded>
        <TextInput label="Email" type="email" autoComplete="username" {...form.getInputProps('email')} />
        <TextInput
          label="Password"
          type="password"
          autoComplete="current-password"
          {...form.getInputProps('password')}
        />
      </Form>
    </>
  )
}
