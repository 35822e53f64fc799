import type { VNode } from 'preact';
import { VIRTUAL_PARTNER } from '../../../../streams/model/findings/crack.js';
import { crackScore } from '../../../../streams/model/measurements/crack.js';
import { plotPair } from '../../../../streams/strain/crack/evidence.js';
import type { CrackEvidence } from '../../../../streams/strain/crack/report.js';
import { percent, response } from '../../../present/format.js';
import type { Gauge } from '../../../present/gauges.js';
import { PairChart } from '../../../present/pair-chart.js';
import { Facts } from '../../../present/table.js';
import { useResource } from '../../data/resource.js';
import { choose, chosen } from '../../data/route.js';
import { Select } from '../../parts/controls.js';
import { HistoryChart } from '../../parts/history-chart.js';
import { Card, Loaded } from '../../parts/layout.js';
import { StrainBaseline } from './baseline.js';
import { GaugeSelect } from './gauge-choice.js';
import { PairMatrix } from './pair-matrix.js';
import { chosenGauge, type StrainProps } from './structure.js';

/** Every pair is fitted in the browser, and 256 gauges make 32,640 pairs. */
const REFRESH_MS_PER_GAUGE = 200;

export function CracksTab(props: StrainProps): VNode {
  const { detail, strain, gauges } = props;
  const resource = useResource<{ evidence: CrackEvidence | null }>(`/structures/${detail.id}/evidence`, {
    on: `structure ${detail.id}`,
    everyMs: Math.max(1000, REFRESH_MS_PER_GAUGE * gauges.length),
  });
  return (
    <Loaded resource={resource}>
      {({ evidence }) =>
        evidence ? (
          <Evidence {...props} evidence={evidence} />
        ) : (
          <Card title="No evidence yet" hint={strain.crack.reason}>
            <StrainBaseline baseline={strain.crack.baseline} />
          </Card>
        )
      }
    </Loaded>
  );
}

function Evidence({ detail, gauges, extent, evidence }: StrainProps & { evidence: CrackEvidence }): VNode {
  const { id, settings } = detail;
  const gauge = chosenGauge(gauges);
  const partners = evidence.channels.filter((name) => name !== gauge.name);
  const partner = partners.find((name) => name === chosen('partner'));
  const limit = settings.gauges[gauge.name]?.crack?.accuracy ?? settings.crack.accuracy;
  const history = { structure: id, measurement: crackScore, tag: gauge.name, extent };
  return (
    <>
      <div class="columns">
        <Card
          title="Pair accuracies"
          hint="How well each pair tells now from the baseline; 50% is not at all. Click a cell to see its pair."
        >
          <PairMatrix evidence={evidence} limit={settings.crack.accuracy} gauge={gauge.name} partner={partner} />
        </Card>
        <Card
          title="One pair"
          hint="The virtual partner is what the other gauges predict for this one. That pair decides."
        >
          <div class="tools">
            <GaugeSelect names={gauges.map(({ name }) => name)} value={gauge.name} />
            <Select
              label="Partner"
              options={[['', 'Virtual partner'], ...partners]}
              value={partner ?? ''}
              onChoice={(name) => choose({ partner: name })}
            />
          </div>
          <Pair evidence={evidence} gauge={gauge} partner={partner} />
        </Card>
      </div>
      <div class="columns">
        <Card title={`Change at ${gauge.name}`}>
          <HistoryChart
            {...history}
            label={`Change in the response of ${gauge.name} over time`}
            axis="Response against baseline (%)"
            lines={[
              { name: 'Change', of: 'change', factor: 100, ink: 'accent', style: 'line' },
              { name: 'Smallest detectable', of: 'detectableChange', factor: 100, ink: 'reference', style: 'guide' },
              { name: 'Smallest detectable', of: 'detectableChange', factor: -100, ink: 'reference', style: 'guide' },
            ]}
          />
        </Card>
        <Card title={`Accuracy at ${gauge.name}`}>
          <HistoryChart
            {...history}
            label={`Accuracy of ${gauge.name} with its virtual partner over time`}
            axis="Accuracy (%)"
            lines={[
              { name: 'Accuracy', of: 'accuracy', factor: 100, ink: 'accent', style: 'line' },
              { name: 'Present threshold', of: limit, factor: 100, ink: 'alarm', style: 'guide' },
            ]}
          />
        </Card>
      </div>
    </>
  );
}

function Pair({ evidence, gauge, partner }: { evidence: CrackEvidence; gauge: Gauge; partner?: string }): VNode {
  const place = evidence.channels.indexOf(gauge.name);
  if (place < 0) return <p class="muted">{gauge.name} is not part of the baseline.</p>;
  const plot = partner ? plotPair(evidence, place, evidence.channels.indexOf(partner)) : evidence.virtual[place];
  if (!plot?.current.length)
    return <p class="muted">This pair has no recent loading to compare, or a gauge is set aside.</p>;
  return (
    <>
      <Facts
        facts={[
          ['Pair accuracy', percent(plot.accuracy)],
          [`Response of ${gauge.name}`, response(gauge.change)],
          ['Smallest detectable', response(gauge.detectableChange, '±')],
        ]}
      />
      <PairChart plot={plot} gauge={gauge.name} partner={partner ?? VIRTUAL_PARTNER} />
    </>
  );
}
