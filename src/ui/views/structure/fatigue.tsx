import type { VNode } from 'preact';
import { craneDuty, fatigueTotals } from '../../../../streams/model/measurements/fatigue.js';
import { CraneDuty, CycleHistogram, FatigueTable, lifeFacts, worstFirst } from '../../../present/fatigue.js';
import { Facts } from '../../../present/table.js';
import { download } from '../../data/api.js';
import { chosen, linkTo } from '../../data/route.js';
import { TaskButton } from '../../parts/controls.js';
import { HistoryChart } from '../../parts/history-chart.js';
import { Card } from '../../parts/layout.js';
import { GaugeSelect, gaugeLink } from './gauge-choice.js';
import type { StrainProps } from './structure.js';

export function FatigueTab({ detail: { id }, strain, extent }: StrainProps): VNode {
  const { gauges, crane } = strain.fatigue;
  if (gauges.length === 0) return <p class="muted">No cycles have been counted yet.</p>;
  const gauge = gauges.find(({ channel }) => channel === chosen('gauge')) ?? worstFirst(gauges)[0];
  const { channel, life } = gauge;
  const history = { structure: id, measurement: fatigueTotals, tag: channel, extent };
  return (
    <>
      <Card
        title={`Fatigue life at ${channel}`}
        hint="Calculated from counted load. It is not a detected crack."
        tools={<GaugeSelect names={gauges.map((one) => one.channel)} value={channel} />}
      >
        {life ? (
          <Facts facts={lifeFacts(life, 'Life used')} />
        ) : (
          <p>
            Cycles are counted, but a life needs a detail category.{' '}
            <a href={linkTo(['structures', id, 'settings'])}>Set one in the settings.</a>
          </p>
        )}
      </Card>
      <div class="columns by-gauge">
        <Card title="Rainflow histogram">
          <CycleHistogram gauge={gauge} />
        </Card>
        <Card title={life ? 'Damage over time' : 'Cycles over time'}>
          <HistoryChart
            {...history}
            label={`Fatigue at ${channel} over time`}
            axis={life ? 'Life used (%)' : 'Cycles counted'}
            lines={[
              { name: 'Total', of: life ? 'lifeUsed' : 'cycles', factor: life ? 100 : 1, ink: 'accent', style: 'line' },
            ]}
          />
        </Card>
      </div>
      {crane && (
        <div class="columns">
          <Card title="Crane duty">
            <CraneDuty crane={crane} />
          </Card>
          <Card title="Lifts over time">
            <HistoryChart
              structure={id}
              measurement={craneDuty}
              extent={extent}
              label="Lifts over time"
              axis="Lifts weighed"
              lines={[{ name: 'Lifts', of: 'lifts', ink: 'accent', style: 'line' }]}
            />
          </Card>
        </div>
      )}
      <Card
        title="All gauges, worst first"
        tools={
          <TaskButton
            label="Download CSV"
            work={() => download(`/structures/${id}/fatigue.csv`, `${id}-fatigue.csv`)}
          />
        }
      >
        <FatigueTable gauges={gauges} nameOf={gaugeLink} />
      </Card>
    </>
  );
}
