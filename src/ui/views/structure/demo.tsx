import type { VNode } from 'preact';
import type { DemoState, Injection } from '../../../simulate/demo-state.js';
import { mayOperate } from '../../data/live.js';
import { command, useResource } from '../../data/resource.js';
import { TaskButton } from '../../parts/controls.js';

const LABELS: Record<Injection['type'], string> = {
  crack: 'Inject a crack',
  pad: 'Inject a pad',
  fault: 'Inject a gauge fault',
};

/** Shows nothing outside the demo. */
export function DemoControls({ id }: { id: string }): VNode | null {
  const demo = useResource<DemoState>('/demo', { on: `structure ${id}`, everyMs: 3000 }).value;
  const structure = demo?.structures.find((one) => one.id === id);
  if (!demo || !structure) return null;
  const latest = demo.injected.findLast((injection) => injection.structure === id);
  return (
    <section class="demo tools spread" aria-label="Demo">
      <p class="hint" role="status">
        {latest ? `Last injected: ${latest.description}` : 'Damage the simulated structure, and watch for the alert.'}
        {demo.speed > 1 && ` The clock is running ${demo.speed} times faster.`}
      </p>
      <div class="tools">
        {mayOperate.value &&
          structure.injections.map((type) => (
            <TaskButton
              key={type}
              label={LABELS[type]}
              work={() => command('POST', `/structures/${id}/inject`, { type })}
            />
          ))}
      </div>
    </section>
  );
}
