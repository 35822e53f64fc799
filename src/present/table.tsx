import type { ComponentChildren, VNode } from 'preact';

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  numeric?: boolean;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  /** Needed where rows hold controls and can change places. */
  keyOf?(row: Row): string;
  /** Said in place of a table with no rows. */
  empty?: string;
}

/** The first column names the row. A wide table scrolls within its frame. */
export function Table<Row>({ label, columns, rows, keyOf, empty = 'None.' }: TableProps<Row>): VNode {
  if (rows.length === 0) return <p class="muted">{empty}</p>;
  const [first, ...others] = columns;
  const alignment = ({ numeric }: Column<Row>): string | undefined => (numeric ? 'numeric' : undefined);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard can scroll only what it can focus
    <section class="scroll" aria-label={`${label} table`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" class={alignment(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              <th scope="row">{first.cell(row)}</th>
              {others.map((column) => (
                <td key={column.title} class={alignment(column)} data-title={column.title}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

export type Fact = [name: string, value: ComponentChildren];

export function Facts({ facts }: { facts: Fact[] }): VNode {
  return (
    <dl class="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
