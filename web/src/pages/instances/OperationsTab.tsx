import { Group, Switch, Text } from '@mantine/core'
import type { Schemas } from '@/api/client'
import { PagedTable, type Column } from '@/ui/DataTable'
import { Form } from '@/ui/Form'
import { count } from '@/ui/format'
import { Mono, Titled } from '@/ui/parts'
import { Empty } from '@/ui/states'
import { Status } from '@/ui/Status'
import { useInstanceForm, type InstanceProps } from './useInstanceForm'

type Operation = Schemas['Operation']

export function OperationsTab(props: InstanceProps) {
  const form = useInstanceForm(props)
  const operations = props.definition.ops ?? []
  const switches = form.values.ops
  const isEnabled = ({ key, destructive }: Operation) => switches[key]?.enabled ?? !destructive
  const toggle = (op: Operation, name: 'enabled' | 'admin_only' | 'approval', label: string, checked: boolean) => (
    <Switch
      aria-label={`${label}: ${op.key}`}
      checked={checked}
      disabled={form.readOnly}
      onChange={() => form.setFieldValue('ops', { ...switches, [op.key]: { ...switches[op.key], [name]: !checked } })}
    />
  )
  const columns: Column<Operation>[] = [
    {
      title: 'Operation',
      cell: ({ name, description, destructive }) => (
        <Titled note={description}>
          <Group gap={6}>
            {name}
            {destructive && <Status of="destructive" />}
          </Group>
        </Titled>
      ),
    },
    { title: 'Key', wide: true, cell: ({ key }) => <Mono>{key}</Mono> },
    { title: 'Enabled', fit: true, cell: (op) => toggle(op, 'enabled', 'Enabled', isEnabled(op)) },
    {
      title: 'Admin only',
      fit: true,
      cell: (op) => toggle(op, 'admin_only', 'Admin only', switches[op.key]?.admin_only ?? false),
    },
    {
      title: 'Approval',
      fit: true,
      cell: (op) => toggle(op, 'approval', 'Approval', switches[op.key]?.approval ?? false),
    },
  ]
  return (
    <Form form={form} submit="Save" bar>
      <Text c="dimmed" size="sm">
        {count(operations.filter(isEnabled).length)} of {count(operations.length)} enabled. A destructive operation is
        off until you turn it on. With approval, each call waits for a second person.
      </Text>
      <PagedTable
        label="Operations"
        rows={operations}
        rowKey={({ key }) => key}
        columns={columns}
        text={({ key, name, description }) => `${key} ${name} ${description}`}
        empty={<Empty title="No operations" />}
      />
    </Form>
  )
}
