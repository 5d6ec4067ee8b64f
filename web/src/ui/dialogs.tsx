import { Button, Group, Modal, Stack, Text, TextInput, type ButtonProps, type ModalProps } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { createContext, useState, type ReactNode } from 'react'
import { useChange, type ChangeOptions } from '@/api/queries'
import { useReadOnly } from '@/app/rights'
import { Failure } from './states'

/** A form in a dialog adds its question here, and the dialog asks it before it closes. */
export const DialogContext = createContext<{ guards: Set<() => boolean>; cancel: () => void } | undefined>(undefined)

interface DialogButtonProps extends Omit<ButtonProps, 'children'> {
  label: string
  title?: string
  'aria-label'?: string
  width?: ModalProps['size']
  /** The dialog changes nothing, so those who only read get it too. */
  reads?: boolean
  children: (close: () => void) => ReactNode
}

/** A button that opens a dialog. Its content is mounted afresh each time. */
export function DialogButton({ label, title = label, width, reads, children, ...button }: DialogButtonProps) {
  const [opened, { open, close }] = useDisclosure()
  const [guards] = useState(() => new Set<() => boolean>())
  if (useReadOnly() && !reads) return null
  const cancel = () => {
    if ([...guards].every((mayLeave) => mayLeave())) close()
  }
  return (
    <>
      <Button {...button} onClick={open}>
        {label}
      </Button>
      <Modal opened={opened} onClose={cancel} title={title} size={width}>
        {opened && <DialogContext value={{ guards, cancel }}>{children(close)}</DialogContext>}
      </Modal>
    </>
  )
}

interface ConfirmProps<Result> extends Pick<ChangeOptions<Result>, 'done' | 'onDone'> {
  label: string
  action: () => Promise<Result>
  /** What must be typed first, for a loss that can't be undone. */
  typed?: string
  children: ReactNode
}

/** A button that asks before it acts. Its children say what will happen. */
export function ConfirmButton<Result>({
  title,
  button,
  ...confirm
}: ConfirmProps<Result> & { title: string; button?: Partial<DialogButtonProps> }) {
  return (
    <DialogButton label={confirm.label} title={title} variant="default" c="red" {...button}>
      {(close) => <Confirm {...confirm} close={close} />}
    </DialogButton>
  )
}

function Confirm<Result>({
  label,
  action,
  typed,
  done,
  onDone,
  close,
  children,
}: ConfirmProps<Result> & { close: () => void }) {
  const [text, setText] = useState('')
  const change = useChange(action, {
    done,
    inline: true,
    onDone(result) {
      close()
      return onDone?.(result)
    },
  })
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        event.stopPropagation()
        change.mutate()
      }}
    >
      <Stack>
        <Text>{children}</Text>
        {typed && (
          <TextInput
            label={`Type ${typed} to confirm`}
            value={text}
            onChange={({ target }) => setText(target.value)}
            autoComplete="off"
            data-autofocus
          />
        )}
        {change.error && <Failure error={change.error} />}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={close}>
            Cancel
          </Button>
          <Button
            type="submit"
            color="red"
            loading={change.isPending}
            disabled={Boolean(typed) && text.trim() !== typed}
          >
            {label}
          </Button>
        </Group>
      </Stack>
    </form>
  )
}
