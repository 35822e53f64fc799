import type { ComponentChildren, VNode } from 'preact';
import type { CraneReport } from '../../streams/fatigue/crane.js';
import type { GaugeFatigueReport } from '../../streams/fatigue/gauge.js';
import type { Life } from '../../streams/fatigue/life.js';
import { Badge } from './badge.js';
import { duration, figure, instant, NONE, percent } from './format.js';
import { Plot, type XY } from './plot.js';
import { type Fact, Facts, Table } from './table.js';

/** No structure is assessed for longer than this, so a larger figure would only suggest precision. */
const LONGEST_YEARS = 200;
const BARS_PER_DOUBLING = 4;
const LOAD_STEP_PERCENT = 10;

/** Most life used first; without a detail category, the most damaging spectrum first. */
export function worstFirst(gauges: GaugeFatigueReport[]): GaugeFatigueReport[] {
  const damage = (gauge: GaugeFatigueReport): number => gauge.totalCycles * gauge.equivalentRangeMpa ** 3;
  return gauges.toSorted((a, b) => (b.life?.used ?? 0) - (a.life?.used ?? 0) || damage(b) - damage(a));
}

function remainingLife(life: Life | undefined): string {
  if (!life) return NONE;
  if (!life.remaining) return life.belowThreshold ? 'Below the fatigue limit' : 'No damage counted';
  const { years, minYears, maxYears } = life.remaining;
  const rounded = (value: number): string => figure(Number(value.toPrecision(2)));
  if (minYears > LONGEST_YEARS) return `Over ${LONGEST_YEARS} years`;
  if (years > LONGEST_YEARS) return `Over ${LONGEST_YEARS} years (at least ${rounded(minYears)})`;
  const most = maxYears > LONGEST_YEARS ? `over ${LONGEST_YEARS}` : rounded(maxYears);
  return `${rounded(years)} years (${rounded(minYears)} to ${most})`;
}

export function lifeFacts(life: Life, name: string): Fact[] {
  return [
    [name, percent(life.used)],
    ['Remaining', remainingLife(life)],
    ['Counted', percent(life.damage)],
    ['Estimated for gaps', percent(life.estimatedDamage)],
    ['Before monitoring', percent(life.usedBefore)],
  ];
}

interface FatigueTableProps {
  gauges: GaugeFatigueReport[];
  nameOf?(channel: string): ComponentChildren;
}

export function FatigueTable({ gauges, nameOf = String }: FatigueTableProps): VNode {
  return (
    <Table
      label="Fatigue"
      rows={worstFirst(gauges)}
      keyOf={({ channel }) => channel}
      columns={[
        { title: 'Gauge', cell: ({ channel }) => nameOf(channel) },
        { title: 'Life used', numeric: true, cell: ({ life }) => percent(life?.used) },
        { title: 'Remaining life', cell: ({ life }) => remainingLife(life) },
        { title: 'Cycles', numeric: true, cell: ({ totalCycles }) => figure(totalCycles) },
        { title: 'Equivalent range', numeric: true, cell: (gauge) => figure(gauge.equivalentRangeMpa, 'MPa') },
        { title: 'Largest range', numeric: true, cell: (gauge) => figure(gauge.largestRangeMpa, 'MPa') },
        { title: 'Time with data', numeric: true, cell: (gauge) => percent(1 - gauge.unmonitoredShare) },
      ]}
    />
  );
}

export function CycleHistogram({ gauge: { channel, cycles } }: { gauge: GaugeFatigueReport }): VNode {
  const counts = new Map<number, number>();
  for (const [range, count] of cycles.filter(([range]) => range > 0)) {
    const bar = Math.floor(Math.log2(range) * BARS_PER_DOUBLING);
    counts.set(bar, (counts.get(bar) ?? 0) + count);
  }
  if (counts.size === 0) return <p class="muted">No cycles have been counted at {channel}.</p>;
  const points = [...counts].flatMap(([bar, count]) =>
    [bar, bar + 1].map((edge): XY => [2 ** (edge / BARS_PER_DOUBLING), count]),
  );
  return (
    <Plot
      label={`Rainflow histogram of ${channel}`}
      x={{ title: `Strain range at ${channel} (µε)`, scale: 'log' }}
      y={{ title: 'Cycles', scale: 'log', covers: [0.1] }}
      layers={[{ name: 'Cycles', style: 'bars', ink: 'accent', points }]}
    />
  );
}

export function CraneDuty({ crane }: { crane: CraneReport }): VNode {
  const points = crane.loadSpectrum.flatMap(([share, lifts]) =>
    [100 * share - LOAD_STEP_PERCENT, 100 * share].map((edge): XY => [edge, lifts]),
  );
  return (
    <>
      {crane.unweighedSinceMs !== undefined && (
        <p>
          <Badge tone="warning" label="Not weighing" /> No lift has been weighed since {instant(crane.unweighedSinceMs)}
          , because the gauges cannot tell load from reach. An overload would not be seen, and the loads below are in
          doubt.
        </p>
      )}
      <Facts
        facts={[
          ['Lifts', `${figure(crane.lifts)} in ${duration(crane.monitoredS * 1000)}`],
          ['Rated load', figure(crane.ratedLoadKg, 'kg')],
          ['Spectrum factor', figure(crane.spectrumFactor)],
          ['Overloads', figure(crane.overloads)],
          ...(crane.life ? lifeFacts(crane.life, 'Working period used') : []),
        ]}
      />
      <Plot
        label="Load spectrum"
        x={{ title: 'Load (% of rated)', covers: [0, 100] }}
        y={{ title: 'Lifts', covers: [0, 4] }}
        layers={[{ name: 'Lifts', style: 'bars', ink: 'accent', points }]}
        height={200}
      />
      <Table
        label="Overloads"
        rows={crane.overloadLog.toReversed()}
        empty="No overloads among the lifts that were weighed."
        columns={[
          { title: 'Overload at', cell: ({ atMs }) => instant(atMs) },
          { title: 'Load', numeric: true, cell: ({ loadKg }) => figure(loadKg, 'kg') },
          { title: 'Of rated', numeric: true, cell: ({ loadKg, ratedLoadKg }) => percent(loadKg / ratedLoadKg) },
        ]}
      />
    </>
  );
}
