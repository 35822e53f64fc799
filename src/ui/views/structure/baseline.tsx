import type { VNode } from 'preact';
import type { BaselineReport } from '../../../../streams/strain/crack/report.js';
import { instant } from '../../../present/format.js';
import { type Fact, Facts } from '../../../present/table.js';
import { mayOperate } from '../../data/live.js';
import { command } from '../../data/resource.js';
import { Action, Field, type Fields, Select } from '../../parts/controls.js';

export function Learning({ progress, children }: { progress: number; children: string }): VNode {
  return (
    <label class="learning">
      <progress value={progress} />
      {children}
    </label>
  );
}

export function StrainBaseline({ baseline }: { baseline: BaselineReport }): VNode {
  const { version, phase, progress, heldOpen, fromMs, toMs, joining } = baseline;
  const facts: Fact[] = [
    ['Version', version],
    ['State', phase === 'closed' ? 'Closed, and in use' : 'Learning'],
    ['From', instant(fromMs)],
    ['To', instant(toMs)],
  ];
  if (joining.length > 0) facts.push(['Gauges still joining', joining.join(', ')]);
  const ends = heldOpen ? 'It learns until someone closes it.' : 'It closes by itself once it has seen enough loading.';
  return (
    <>
      <Facts facts={facts} />
      {phase === 'learning' && (
        <Learning
          progress={progress}
        >{`About ${Math.floor(100 * progress)}% learned. ${ends} Until then no crack can be found.`}</Learning>
      )}
    </>
  );
}

interface BaselineActionsProps {
  id: string;
  of: 'strain' | 'deflection';
  learning: boolean;
  /** Gauges that can be learned anew one at a time. */
  gauges?: string[];
}

export function BaselineActions({ id, of, learning, gauges }: BaselineActionsProps): VNode | null {
  if (!mayOperate.value) return null;
  const send = (action: string, fields: Fields): Promise<unknown> =>
    command('POST', `/structures/${id}/baseline`, { action, of, ...fields });
  return (
    <div class="tools">
      {learning && (
        <Action
          label={`Close ${of} baseline`}
          about="Learning ends now, and later data is judged against what was learned. A short baseline sees only larger changes."
          work={(fields) => send('close', fields)}
        />
      )}
      {!learning && of === 'strain' && (
        <Action
          label={`Extend ${of} baseline`}
          about="Adds a past period to what counts as normal. Do it only if the structure is confirmed to have been healthy then."
          work={({ from, to, comment }) => send('extend', { from: `${from}:00Z`, to: `${to}:00Z`, comment })}
        >
          <Field label="From (UTC)" name="from" type="datetime-local" required />
          <Field label="To (UTC)" name="to" type="datetime-local" required />
        </Action>
      )}
      <Action
        label={`Redo ${of} baseline`}
        about="Forgets what was learned and learns anew, as after a repair. Any damage that is there now becomes normal."
        work={(fields) => send('redo', fields)}
      >
        {gauges && !learning && <Select label="For" name="channel" options={[['', 'All gauges'], ...gauges]} />}
      </Action>
    </div>
  );
}
