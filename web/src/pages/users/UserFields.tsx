import { Stack, Switch, TextInput, type ButtonProps } from '@mantine/core'
import type { GetInputProps } from '@mantine/form'
import { api, type Schemas } from '@/api/client'
import { useChange } from '@/api/queries'
import { ChangeButton } from '@/ui/ChangeButton'
import { GroupPicker, RolePicker, TagPicker } from '@/ui/pickers'

export function UserFields({ inputProps }: { inputProps: GetInputProps<unknown> }) {
  return (
    <Stack maw={560}>
      <TextInput label="Name" {...inputProps('name')} />
      <GroupPicker {...inputProps('groups')} />
      <TagPicker description="Their own, on top of those of their groups." {...inputProps('tags')} />
      <RolePicker {...inputProps('roles')} />
      <Switch
        label="Admin"
        description="Can use every instance and change everything."
        {...inputProps('admin', { type: 'checkbox' })}
      />
    </Stack>
  )
}

export function ApproveButton({ user, ...button }: ButtonProps & { user: Schemas['User'] }) {
  const approve = useChange(() => api.post('/users/{user}/approve', { params: { path: { user: user.id } } }), {
    done: `${user.email} is approved.`,
  })
  return (
    user.status === 'pending' && (
      <ChangeButton {...button} change={approve}>
        Approve
      </ChangeButton>
    )
  )
}
