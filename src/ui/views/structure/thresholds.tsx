import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { PreviewedAlert } from '../../../../streams/alerts/preview.js';
import type { StructureSettings } from '../../../../streams/model/settings/index.js';
import type { Preview } from '../../../api/routes/preview.js';
import { counted, duration, figure, instant, NONE, percent } from '../../../present/format.js';
import { Table } from '../../../present/table.js';
import { call } from '../../data/api.js';
import { mayOperate } from '../../data/live.js';
import { command } from '../../data/resource.js';
import { Action, Field, Select, TaskButton } from '../../parts/controls.js';
import { Card } from '../../parts/layout.js';
import { patchOf, shownValue, THRESHOLD_FIELDS, type ThresholdField } from './threshold-fields.js';

interface ThresholdsProps {
  id: string;
  settings: StructureSettings;
  gauges: string[];
}

export function Thresholds({ id, settings, gauges }: ThresholdsProps): VNode {
  const [gauge, setGauge] = useState('');
  const [edits, setEdits] = useState(new Map<ThresholdField, string>());
  const [preview, setPreview] = useState<{ of: typeof edits; result: Preview }>();
  const path = `/structures/${id}/settings`;
  const patch = patchOf(edits, gauge);
  const changes = [...edits].map(
    ([field, text]) =>
      `${field.label} from ${shownValue(settings, field, gauge) || 'not set'} to ${text || 'its default'}`,
  );
  const pickGauge = (name: string): void => {
    setGauge(name);
    setEdits(new Map());
  };
  return (
    <Card
      title="Thresholds"
      tools={
        <Select label="For" options={[['', 'The whole structure'], ...gauges]} value={gauge} onChoice={pickGauge} />
      }
    >
      <div class="fields">
        {THRESHOLD_FIELDS.filter(({ perGauge }) => perGauge || !gauge).map((field) => (
          <Field
            key={field.label}
            label={field.label}
            hint={field.hint}
            value={edits.get(field) ?? shownValue(settings, field, gauge)}
            placeholder={(gauge && shownValue(settings, field, '')) || 'Not set'}
            readOnly={!mayOperate.value}
            onInput={(event) => setEdits(new Map(edits).set(field, event.currentTarget.value))}
          />
        ))}
      </div>
      {edits.size > 0 && (
        <div class="tools">
          <TaskButton
            label="Preview"
            work={async () => setPreview({ of: edits, result: await call('POST', `${path}/preview`, { patch }) })}
          />
          <Action
            primary
            label="Apply"
            about={`For ${gauge || 'the whole structure'}: ${changes.join('; ')}.`}
            work={({ comment }) => command('PATCH', path, { patch, comment }).then(() => setEdits(new Map()))}
          />
          <button type="button" class="quiet" onClick={() => setEdits(new Map())}>
            Discard
          </button>
        </div>
      )}
      <div class="stack" role="status">
        {preview?.of === edits && <PreviewResult preview={preview.result} />}
      </div>
    </Card>
  );
}

function PreviewResult({
  preview: { fromMs, stepMs, rows, current, proposed, notPreviewed },
}: {
  preview: Preview;
}): VNode {
  if (rows === 0) return <p>There is no stored history to try these thresholds on.</p>;
  const keyOf = ({ kind, channel }: PreviewedAlert): string => `${kind} ${channel}`;
  const among = (list: PreviewedAlert[], alert: PreviewedAlert): boolean =>
    list.some((one) => keyOf(one) === keyOf(alert));
  const effects = [
    ...current.filter((alert) => !among(proposed, alert)).map((alert) => ({ ...alert, effect: 'No longer raised' })),
    ...proposed.map((alert) => ({ ...alert, effect: among(current, alert) ? 'Still raised' : 'Newly raised' })),
  ];
  return (
    <>
      <p>
        On the history since {instant(fromMs)}, these thresholds would have raised{' '}
        <strong>{counted(proposed.length, 'alert')}</strong>, against {current.length} with the present ones.
        {notPreviewed.length > 0 && ` History cannot show the effect of ${notPreviewed.join(', ')}.`}
      </p>
      <p class="hint">
        Each gauge counts apart here, though one crack that moves several raises one alert. A gauge's times are rounded
        down by up to {duration(stepMs)}.
      </p>
      {effects.length > 0 && (
        <Table
          label="Preview"
          rows={effects}
          columns={[
            { title: 'Effect', cell: ({ effect }) => effect },
            { title: 'Kind', cell: ({ kind }) => kind.replace('-', ' ') },
            { title: 'Gauge', cell: ({ channel }) => channel ?? NONE },
            { title: 'First', cell: ({ atMs }) => instant(atMs) },
            { title: 'Spells', numeric: true, cell: ({ occurrences }) => occurrences },
            { title: 'Worst', numeric: true, cell: (alert) => worstOf(alert) },
          ]}
        />
      )}
    </>
  );
}

function worstOf({ kind, worst }: PreviewedAlert): string {
  if (kind === 'strain-limit') return figure(worst, 'µε');
  return kind === 'sag' || kind === 'deflection' ? figure(worst, 'mm') : percent(worst);
}
