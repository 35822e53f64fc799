import { scaleLinear } from 'd3-scale';
import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import type { StructureSettings } from '../../streams/model/settings/index.js';
import { Badge, Mark, Shape } from './badge.js';
import { byUrgency, type Gauge } from './gauges.js';
import type { Picture } from './picture.js';
import { Width } from './plot.js';

interface GaugeMapProps {
  gauges: Gauge[];
  outline?: StructureSettings['outline'];
  picture?: Picture;
  selected?: string;
  linkOf?(channel: string): string;
}

type Spot = [x: number, y: number];

interface Drawing {
  height: number;
  backdrop: VNode;
  spotOf(gauge: Gauge): Spot | undefined;
}

const PADDING = 26;
const HEIGHTS = { least: 280, most: 380 };
const LABEL = { characterWidth: 7, height: 13, characters: 14, offset: 18 };

/** Each gauge in its state: on the owner's picture, or at its coordinates, or else as a tile. */
export function GaugeMap({ gauges, outline = [], picture, selected, linkOf }: GaugeMapProps): VNode {
  const width = useContext(Width);
  const { height, backdrop, spotOf } = picture ? onPicture(picture, width) : atCoordinates(gauges, outline, width);
  const byImportance = gauges.toSorted(
    (a, b) => Number(b.name === selected) - Number(a.name === selected) || byUrgency(a, b),
  );
  const placed = byImportance.flatMap((gauge) => {
    const spot = spotOf(gauge);
    return spot ? [{ gauge, spot }] : [];
  });
  const labelOffsets = placeLabels(placed);
  const tiles = gauges.filter((gauge) => !spotOf(gauge));
  const states = new Map(gauges.toSorted(byUrgency).map(({ label, tone }) => [label, tone]));
  const linkProps = ({ name }: Gauge): object =>
    linkOf ? { href: linkOf(name), 'aria-current': name === selected } : {};
  return (
    <figure class="gauge-map stack">
      {(placed.length > 0 || picture) && (
        <svg viewBox={`0 0 ${width} ${height}`} aria-label="Drawing of the structure">
          {backdrop}
          {placed.toReversed().map(({ gauge, spot }) => (
            <a key={gauge.name} {...linkProps(gauge)}>
              <title>{[`${gauge.name}: ${gauge.label}`, gauge.place].filter(Boolean).join(', ')}</title>
              <g transform={`translate(${spot})`}>
                <circle class={`halo ${gauge.tone}`} r={12} />
                <Shape tone={gauge.tone} />
                {labelOffsets.has(gauge) && (
                  <text y={labelOffsets.get(gauge)} dy="0.35em" text-anchor="middle">
                    {shortened(gauge.name)}
                  </text>
                )}
              </g>
            </a>
          ))}
        </svg>
      )}
      {tiles.length > 0 && (
        <div class="tiles">
          {tiles.map((gauge) => (
            <a key={gauge.name} class={gauge.tone} {...linkProps(gauge)}>
              <Mark tone={gauge.tone} />
              <span>
                {gauge.name}
                <span class="unseen">: {gauge.label}</span>
              </span>
            </a>
          ))}
        </div>
      )}
      <figcaption class="legend">
        {[...states].map(([label, tone]) => (
          <Badge key={label} tone={tone} label={`${label} (${gauges.filter((one) => one.label === label).length})`} />
        ))}
      </figcaption>
    </figure>
  );
}

function onPicture({ dataUrl, aspect, places }: Picture, width: number): Drawing {
  const height = Math.min(width / aspect, 1.5 * HEIGHTS.most);
  const left = (width - height * aspect) / 2;
  const spots = new Map(
    places.map(({ channel, right, down }): [string, Spot] => [
      channel,
      [left + right * height * aspect, down * height],
    ]),
  );
  return {
    height,
    backdrop: <image href={dataUrl} x={left} width={height * aspect} height={height} preserveAspectRatio="none" />,
    spotOf: ({ name }) => spots.get(name),
  };
}

/** A slender structure is drawn taller than it is, so that its gauges stand apart. */
function atCoordinates(gauges: Gauge[], outline: [Spot, Spot][], width: number): Drawing {
  const points = [...gauges.flatMap(({ position }) => (position ? [position] : [])), ...outline.flat()];
  const [across, up] = [0, 1].map((axis) => {
    const values = points.map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const trueHeight = (width * (up[1] - up[0])) / (across[1] - across[0]) || 0;
  const height = Math.max(HEIGHTS.least, Math.min(HEIGHTS.most, trueHeight));
  const x = scaleLinear(across, [PADDING, width - PADDING]);
  const y = scaleLinear(up, [height - PADDING, PADDING]);
  const place = ([right, high]: Spot): Spot => [Math.round(x(right)), Math.round(y(high))];
  return {
    height,
    backdrop: <path class="outline" d={outline.map(([from, to]) => `M${place(from)}L${place(to)}`).join('')} />,
    spotOf: ({ position }) => position && place(position),
  };
}

/** Puts each name above or below its gauge, in order of importance, and leaves out those that would collide. */
function placeLabels(placed: { gauge: Gauge; spot: Spot }[]): Map<Gauge, number> {
  const taken = placed.map(({ spot: [x, y] }) => ({ x, y, width: LABEL.height }));
  const offsets = new Map<Gauge, number>();
  for (const { gauge, spot } of placed) {
    const [x, y] = spot;
    const width = shortened(gauge.name).length * LABEL.characterWidth;
    const isFree = (offset: number): boolean =>
      taken.every(
        (box) => Math.abs(box.x - x) > (box.width + width) / 2 || Math.abs(box.y - y - offset) >= LABEL.height,
      );
    const offset =
      [-LABEL.offset, LABEL.offset].find(isFree) ?? (gauge.tone === 'critical' ? -LABEL.offset : undefined);
    if (offset === undefined) continue;
    offsets.set(gauge, offset);
    taken.push({ x, y: y + offset, width });
  }
  return offsets;
}

export function shortened(name: string): string {
  const characters = [...name];
  return characters.length > LABEL.characters ? `${characters.slice(0, LABEL.characters - 1).join('')}…` : name;
}
