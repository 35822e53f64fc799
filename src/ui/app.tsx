import type { VNode } from 'preact';
import { useEffect, useErrorBoundary, useRef } from 'preact/hooks';
import { Badge } from '../present/badge.js';
import { instant } from '../present/format.js';
import { nameOf } from './data/condition.js';
import { connect, connection, fleet, grant, openAlerts } from './data/live.js';
import { linkTo, route } from './data/route.js';
import { signOut, token } from './data/session.js';
import { Problem, Tabs } from './parts/layout.js';
import { AddDataView } from './views/add-data.js';
import { AlertView } from './views/alert.js';
import { AlertsView } from './views/alerts.js';
import { FleetView } from './views/fleet.js';
import { SignInView } from './views/sign-in.js';
import { StructureView } from './views/structure/index.js';

const CONNECTION_STANDINGS = {
  connecting: { tone: 'unknown', label: 'Connecting' },
  live: { tone: 'good', label: 'Live' },
  lost: { tone: 'critical', label: 'Offline' },
} as const;

export function App(): VNode {
  const current = token.value;
  useEffect(() => (current ? connect(current) : undefined), [current]);
  return current ? <Shell key={current} /> : <SignInView />;
}

function Shell(): VNode {
  const [section = '', id, tab] = route.value.path;
  const { state, sinceMs } = connection.value;
  const main = useRef<HTMLElement>(null);
  // A new view starts at its top, for the eye and for the keyboard.
  useEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [section, id]);
  return (
    <>
      <Title />
      <header class="top">
        <div class="bar">
          <a class="brand" href={linkTo([])}>
            <img src="icon.svg" alt="" />
            Spanwatch
          </a>
          <Tabs
            label="Main"
            tabs={[
              { title: 'Fleet', href: linkTo([]), current: section === '' || section === 'structures' },
              {
                title: 'Alerts',
                href: linkTo(['alerts']),
                current: section === 'alerts',
                count: openAlerts.value.length,
              },
              { title: 'Add data', href: linkTo(['add']), current: section === 'add' },
            ]}
          />
          <span role="status">
            <Badge {...CONNECTION_STANDINGS[state]} />
          </span>
          <button type="button" class="quiet" title={`Signed in as ${grant.value?.name}`} onClick={() => signOut()}>
            Sign out
          </button>
        </div>
        {state === 'lost' && (
          <p class="lost" role="alert">
            Connection lost at {instant(sinceMs)}. What is shown may be out of date. Trying again…
          </p>
        )}
      </header>
      <main ref={main} tabIndex={-1} class="stack">
        <Guarded>{viewAt(section, id, tab)}</Guarded>
      </main>
    </>
  );
}

/** A view that fails to draw must say so, and not stay on the screen as it last was. */
function Guarded({ children }: { children: VNode }): VNode {
  const [error, retry] = useErrorBoundary((caught) => console.error(caught));
  useEffect(retry, [route.value]);
  return error ? <Problem message={`This view failed: ${error.message}. Reload the page.`} /> : children;
}

function viewAt(section: string, id?: string, tab?: string): VNode {
  if (section === 'structures' && id) return <StructureView key={id} id={id} tab={tab} />;
  if (section === 'alerts') return id ? <AlertView key={id} id={id} /> : <AlertsView />;
  return section === 'add' || fleet.value.value?.size === 0 ? <AddDataView /> : <FleetView />;
}

/** A tab in the background still shows that something is wrong. */
function Title(): null {
  const [section, id] = route.value.path;
  const structure = section === 'structures' ? fleet.value.value?.get(id) : undefined;
  const count = openAlerts.value.length;
  const title = [
    connection.value.state === 'lost' && 'Offline:',
    count > 0 && `(${count})`,
    structure && `${nameOf(structure)} –`,
    'Spanwatch',
  ]
    .filter(Boolean)
    .join(' ');
  useEffect(() => {
    document.title = title;
  }, [title]);
  return null;
}
