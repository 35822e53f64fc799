import type { VNode } from 'preact';
import { choose, linkWith } from '../../data/route.js';
import { Select } from '../../parts/controls.js';

export function GaugeSelect({ names, value }: { names: string[]; value: string }): VNode {
  return <Select label="Gauge" options={names} value={value} onChoice={(gauge) => choose({ gauge })} />;
}

/** A gauge's name in a table. It picks the gauge, and brings its charts into view. */
export function gaugeLink(gauge: string): VNode {
  const reveal = (): void => document.querySelector('.by-gauge')?.scrollIntoView({ block: 'center' });
  return (
    <a href={linkWith({ gauge })} onClick={reveal}>
      {gauge}
    </a>
  );
}
