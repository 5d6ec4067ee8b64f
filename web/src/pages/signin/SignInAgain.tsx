import { Modal, Stack, Text } from '@mantine/core'
import { useMe } from '@/app/me'
import { SignInFields } from './SignInFields'

/** Covers a page whose sign-in has ended, and leaves it mounted, so that nothing typed is lost. */
export default function SignInAgain() {
  const { email } = useMe().user
  return (
    <Modal
      opened
      onClose={() => undefined}
      withCloseButton={false}
      title="Sign in again"
      zIndex={1000}
      overlayProps={{ color: 'var(--surface)', backgroundOpacity: 1 }}
    >
      <Stack>
        <Text size="sm">
          Your sign-in has ended. What you typed is kept. You can also sign in in another tab, and come back.
        </Text>
        <SignInFields email={email} inPlace />
      </Stack>
    </Modal>
  )
}
