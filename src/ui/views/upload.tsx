import type { TargetedSubmitEvent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { naturalOrder } from '../../../streams/model/text.js';
import { counted } from '../../present/format.js';
import { fleet } from '../data/live.js';
import { command } from '../data/resource.js';
import { linkTo, withQuery } from '../data/route.js';
import { Field, Select, submitted, useTask } from '../parts/controls.js';
import { Problem } from '../parts/layout.js';

const FROM_THE_FILE = ['', 'As the file shows'] as const;

/** Sends logger files, one after another, and shows what the service made of each. */
export function Upload(): VNode {
  const [files, setFiles] = useState<File[]>([]);
  const [sent, setSent] = useState<{ structure?: string; lines: string[] }>({ lines: [] });
  const { busy, error, run } = useTask();

  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> => {
    const { structure, start, ...flags } = submitted(event);
    // An empty fleet shows this form, and must go on showing it once it has a structure.
    location.hash = linkTo(['add']);
    return run(async () => {
      const lines = new Set<string>();
      for (const [index, file] of files.toSorted((a, b) => naturalOrder(a.name, b.name)).entries()) {
        // Later files follow the first.
        const query = { ...flags, name: file.name, start: index === 0 ? start : undefined };
        const path = withQuery(`/structures/${structure}/uploads`, query);
        const { notes, warnings } = await command<{ notes: string[]; warnings: string[] }>('POST', path, file);
        for (const line of [...notes, ...warnings]) lines.add(line);
        setSent({ structure, lines: [...lines] });
      }
    });
  };
  return (
    <form class="stack" onSubmit={submit}>
      <label class="drop">
        <strong>
          {files.length > 1 ? counted(files.length, 'file') : (files[0]?.name ?? 'Drop files here, or choose them')}
        </strong>
        <span class="hint">Strain tables or deflection passes: CSV, TOA5, catman or LabVIEW text</span>
        <input type="file" multiple required onChange={(event) => setFiles([...(event.currentTarget.files ?? [])])} />
      </label>
      <Field
        label="Structure id"
        hint="A new id creates a structure. Use letters, digits, dots, dashes and underscores."
        name="structure"
        pattern="[A-Za-z0-9][\w.\-]{0,63}"
        list="structures"
        required
      />
      <datalist id="structures">
        {[...(fleet.value.value?.keys() ?? [])].map((id) => (
          <option key={id} value={id} />
        ))}
      </datalist>
      <details>
        <summary>How to read the files</summary>
        <div class="fields">
          <Field label="Channels" name="channels" hint="Which columns are gauges, such as B*" />
          <Field label="Unit" name="unit" hint="For columns with none: ue, mm/m or m/m" />
          <Field label="Rate (Hz)" name="rate" hint="For files with no time column" inputMode="decimal" />
          <Field label="Time zone" name="timezone" hint="For local times, such as Europe/Berlin" />
          <Field label="Time column" name="timeColumn" hint="Its name, if it is not found" />
          <Field label="Start" name="start" hint="For files with no dates, such as 2026-05-01T12:00Z" />
          <Field label="Encoding" name="encoding" hint="If not UTF-8, such as windows-1252" />
          <Select label="Decimal mark" name="decimal" options={[FROM_THE_FILE, 'point', 'comma']} />
          <Select label="Date order" name="dateOrder" options={[FROM_THE_FILE, 'dmy', 'mdy', 'ymd']} />
        </div>
      </details>
      <Problem message={error} />
      <p>
        <button type="submit" class="primary" aria-busy={busy}>
          {busy ? 'Uploading…' : 'Upload'}
        </button>
      </p>
      <div class="stack" role="status">
        {sent.lines.map((line) => (
          <p key={line} class="hint">
            {line}
          </p>
        ))}
        {sent.structure && <a href={linkTo(['structures', sent.structure])}>Open {sent.structure}</a>}
      </div>
    </form>
  );
}
