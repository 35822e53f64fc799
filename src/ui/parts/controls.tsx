import type { ComponentChildren, InputHTMLAttributes, TargetedSubmitEvent, VNode } from 'preact';
import { useId, useRef, useState } from 'preact/hooks';
import { Problem } from './layout.js';

export interface Task {
  busy: boolean;
  error?: string;
  /** Does nothing while earlier work is under way, so that a double click acts once. */
  run(work: () => Promise<unknown>): Promise<void>;
}

export function useTask(): Task {
  const [state, setState] = useState<Omit<Task, 'run'>>({ busy: false });
  const run: Task['run'] = async (work) => {
    if (state.busy) return;
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (error) {
      setState({ busy: false, error: (error as Error).message });
    }
  };
  return { ...state, run };
}

/** A form's filled fields, by name. */
export type Fields = Record<string, string | undefined>;

export function submitted(event: TargetedSubmitEvent<HTMLFormElement>): Fields {
  event.preventDefault();
  const entries = [...new FormData(event.currentTarget, event.submitter)];
  return Object.fromEntries(entries.filter(([, value]) => value !== '')) as Fields;
}

export function TaskButton({ label, work }: { label: string; work(): Promise<unknown> }): VNode {
  const { busy, error, run } = useTask();
  return (
    <>
      <button type="button" aria-busy={busy} onClick={() => run(work)}>
        {label}
      </button>
      <Problem message={error} />
    </>
  );
}

interface ActionProps {
  label: string;
  /** What it acts on, and what follows from it. */
  about: string;
  primary?: boolean;
  /** Fields beside the comment. */
  children?: ComponentChildren;
  work(fields: Fields): Promise<unknown>;
}

/** A button that asks for confirmation and a comment for the audit log. */
export function Action({ label, about, primary, children, work }: ActionProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const { busy, error, run } = useTask();
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): Promise<void> => {
    const form = event.currentTarget;
    const fields = submitted(event);
    return run(async () => {
      await work(fields);
      form.reset();
      dialog.current?.close();
    });
  };
  return (
    <>
      <button type="button" class={primary ? 'primary' : undefined} onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-labelledby={heading}>
        <form class="stack" onSubmit={submit}>
          <h2 id={heading}>{label}</h2>
          <p class="muted">{about}</p>
          {children}
          <label class="field">
            Comment
            <textarea name="comment" rows={3} maxLength={2000} />
          </label>
          <Problem message={error} />
          <div class="tools end">
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button type="submit" class="primary" aria-busy={busy}>
              {label}
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}

type FieldProps = InputHTMLAttributes<HTMLInputElement> & { label: string; hint?: string };

export function Field({ label, hint, ...input }: FieldProps): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && (
        <span id={`${id}-hint`} class="hint">
          {hint}
        </span>
      )}
    </div>
  );
}

export type Option = string | readonly [value: string, label: string];

interface SelectProps {
  label: string;
  options: readonly Option[];
  /** For a field of a form. */
  name?: string;
  value?: string;
  onChoice?(value: string): void;
}

export function Select({ label, options, name, value, onChoice }: SelectProps): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} name={name} value={value} onChange={(event) => onChoice?.(event.currentTarget.value)}>
        {options
          .map((option) => (typeof option === 'string' ? [option, option] : option))
          .map(([optionValue, text]) => (
            <option key={optionValue} value={optionValue}>
              {text}
            </option>
          ))}
      </select>
    </div>
  );
}
