import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Mark } from '../../present/badge.js';
import { Width } from '../../present/plot.js';
import type { Resource } from '../data/resource.js';

interface CardProps {
  title: string;
  /** How to read what is below. */
  hint?: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}

/** A titled panel. Drawings within it take its width. */
export function Card({ title, hint, tools, children }: CardProps): VNode {
  const body = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = body.current as HTMLElement;
    // A moment with no room must not take away the children, and with them what was typed.
    const measure = (): void => setWidth((last) => element.clientWidth || last);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    observer.observe(element);
    measure();
    return () => observer.disconnect();
  }, []);
  return (
    <section class="card stack">
      <header>
        <div>
          <h2>{title}</h2>
          {hint && <p class="hint">{hint}</p>}
        </div>
        {tools && <div class="tools">{tools}</div>}
      </header>
      <div ref={body} class="stack">
        <Width.Provider value={width}>{width > 0 && children}</Width.Provider>
      </div>
    </section>
  );
}

export interface Tab {
  title: string;
  href: string;
  current: boolean;
  count?: number;
}

export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): VNode {
  return (
    <nav class="tabs" aria-label={label}>
      {tabs.map(({ title, href, current, count = 0 }) => (
        <a key={title} href={href} aria-current={current ? 'page' : undefined}>
          {title}
          {count > 0 && <span class="count">{count}</span>}
        </a>
      ))}
    </nav>
  );
}

export function Problem({ message }: { message?: string }): VNode | null {
  if (!message) return null;
  return (
    <p class="problem" role="alert">
      <Mark tone="critical" />
      <span>{message}</span>
    </p>
  );
}

interface LoadedProps<Value> {
  resource: Resource<Value>;
  children(value: Value): ComponentChildren;
}

/** Shows a resource once it is there, and says so whenever it could not be refreshed. */
export function Loaded<Value>({ resource: { value, error }, children }: LoadedProps<Value>): VNode {
  return (
    <>
      <Problem message={error} />
      {value === undefined ? !error && <p class="muted loading">Loading…</p> : children(value)}
    </>
  );
}

interface PagedProps<Row> {
  rows: readonly Row[];
  size: number;
  children(rows: Row[]): ComponentChildren;
}

/** Draws the first rows of a long list, and more on request. */
export function Paged<Row>({ rows, size, children }: PagedProps<Row>): VNode {
  const [shown, setShown] = useState(size);
  return (
    <>
      {children(rows.slice(0, shown))}
      {rows.length > shown && (
        <p>
          <button type="button" onClick={() => setShown(shown * 3)}>
            Show more ({rows.length - shown} not shown)
          </button>
        </p>
      )}
    </>
  );
}
