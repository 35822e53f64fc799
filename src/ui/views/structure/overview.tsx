import type { VNode } from 'preact';
import { strainSummary } from '../../../../streams/model/measurements/service.js';
import type { Trace } from '../../../../streams/strain/trace.js';
import { instant, isKnown, type Maybe } from '../../../present/format.js';
import { GaugeMap } from '../../../present/gauge-map.js';
import { GaugeTable } from '../../../present/gauges.js';
import type { Picture } from '../../../present/picture.js';
import { useResource } from '../../data/resource.js';
import { linkWith } from '../../data/route.js';
import { HistoryChart } from '../../parts/history-chart.js';
import { Card, Loaded } from '../../parts/layout.js';
import { TimeChart, type TimeSeries } from '../../parts/time-chart.js';
import { StrainBaseline } from './baseline.js';
import { GaugeSelect, gaugeLink } from './gauge-choice.js';
import { chosenGauge, type StrainProps } from './structure.js';

/** In JSON the readings are a list, with null for a gap. */
type SentTrace = Omit<Trace, 'channels'> & { channels: { name: string; values: Maybe[] }[] };

export function OverviewTab({ detail: { id, settings }, strain, gauges, extent }: StrainProps): VNode {
  const { name } = chosenGauge(gauges);
  const names = gauges.map((gauge) => gauge.name);
  const picture = useResource<{ picture?: Picture }>(`/structures/${id}/picture`).value?.picture;
  return (
    <>
      <Card title="Gauges">
        <GaugeMap
          gauges={gauges}
          outline={settings.outline}
          picture={picture}
          selected={name}
          linkOf={(gauge) => linkWith({ gauge })}
        />
      </Card>
      <div class="columns by-gauge">
        <Card
          title="Live strain"
          hint={`To ${instant(extent[1])}. Others in grey.`}
          tools={<GaugeSelect names={names} value={name} />}
        >
          <LiveStrain id={id} names={names} selected={name} />
        </Card>
        <Card title={`History of ${name}`} hint="Drag across the chart to zoom.">
          <HistoryChart
            label={`Highest, mean and lowest strain of ${name}`}
            axis="Strain (µε)"
            structure={id}
            measurement={strainSummary}
            tag={name}
            extent={extent}
            lines={[
              { name: 'Highest and lowest', of: 'max', ink: 'accent', style: 'line' },
              { name: 'Mean', of: 'mean', ink: 'reference', style: 'line' },
              { name: 'Highest and lowest', of: 'min', ink: 'accent', style: 'line' },
            ]}
          />
        </Card>
      </div>
      <Card title="Baseline">
        <StrainBaseline baseline={strain.crack.baseline} />
      </Card>
      <Card
        title="Gauge health"
        hint="Response is each gauge's answer to load against its baseline. A change under the smallest detectable would be missed."
      >
        <GaugeTable gauges={gauges} nameOf={gaugeLink} />
      </Card>
    </>
  );
}

function LiveStrain({ id, names, selected }: { id: string; names: string[]; selected: string }): VNode {
  const resource = useResource<SentTrace>(`/structures/${id}/trace`, { on: `structure ${id}` });
  return (
    <Loaded resource={resource}>
      {({ startMs, stepMs, channels }) => {
        const timesMs = (channels[0]?.values ?? []).map((_, step) => startMs + step * stepMs);
        const series = channels
          .filter(({ name }) => names.includes(name))
          // Drawn last, the chosen gauge lies on top.
          .sort((a, b) => Number(a.name === selected) - Number(b.name === selected))
          .map(({ name, values }): TimeSeries => {
            return { name, values: aboutMedian(values), ink: 'accent', style: name === selected ? 'line' : 'faint' };
          });
        if (series.length === 0) return <p class="muted">There are no recent readings.</p>;
        return (
          <TimeChart
            label={`The latest strain of ${selected} and the other gauges`}
            axis="Strain about each gauge's median (µε)"
            period={[startMs, startMs + timesMs.length * stepMs]}
            timesMs={timesMs}
            series={series}
          />
        );
      }}
    </Loaded>
  );
}

/** Gauges have zeros of their own, often far larger than the strain from load. */
function aboutMedian(values: Maybe[]): Maybe[] {
  const sorted = values.filter(isKnown).sort((a, b) => a - b);
  const median = sorted[Math.floor(sorted.length / 2)];
  return values.map((value) => (isKnown(value) ? value - median : null));
}
