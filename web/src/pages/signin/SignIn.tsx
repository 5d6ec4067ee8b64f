import { Text } from '@mantine/core'
import { CardPage } from '@/ui/CardPage'
import { SignInFields } from './SignInFields'

export default function SignIn() {
  return (
    <CardPage title="Sign in">
      <SignInFields />
      <Text size="sm" c="dimmed">
        No password, or forgot it? An admin can give you a link, from the Users page or with{' '}
        <code>wickgate users link</code>.
      </Text>
    </CardPage>
  )
}
