import type { TargetedMouseEvent, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Picture } from '../../../present/picture.js';
import { command, useResource } from '../../data/resource.js';
import { Field, Select, TaskButton, useTask } from '../../parts/controls.js';
import { Card, Problem } from '../../parts/layout.js';

type Place = Picture['places'][number];

/** Enough for a wide screen, and well within what the service stores. */
const LONGEST_SIDE_PX = 1600;
const JPEG_QUALITY = 0.8;

/** Takes the owner's photograph or drawing, and the place of each gauge on it. */
export function PictureEditor({ id, gauges }: { id: string; gauges: string[] }): VNode {
  const path = `/structures/${id}/picture`;
  const stored = useResource<{ picture?: Picture }>(path).value?.picture;
  const [draft, setDraft] = useState<Picture>();
  const { error, run } = useTask();
  const picture = draft ?? stored;
  const open = (file?: File): unknown =>
    file && run(async () => setDraft({ places: picture?.places ?? [], ...(await shrink(file)) }));
  const send = (method: string, body?: Picture): Promise<void> =>
    command(method, path, body).then(() => setDraft(undefined));
  return (
    <Card title="Picture" hint="A photograph or a drawing to show the gauges on, in place of their coordinates.">
      <Field
        label="Image file"
        type="file"
        accept="image/png,image/jpeg,image/webp"
        onChange={(event) => open(event.currentTarget.files?.[0])}
      />
      <Problem message={error} />
      {picture && <Placing picture={picture} gauges={gauges} onChange={setDraft} />}
      <div class="tools">
        {draft && <TaskButton label="Save picture" work={() => send('PUT', draft)} />}
        {stored && <TaskButton label="Remove picture" work={() => send('DELETE')} />}
      </div>
    </Card>
  );
}

interface PlacingProps {
  picture: Picture;
  gauges: string[];
  onChange(picture: Picture): void;
}

function Placing({ picture, gauges, onChange }: PlacingProps): VNode {
  const [channel, setChannel] = useState(gauges[0]);
  const place = picture.places.find((one) => one.channel === channel);
  const move = (to: Partial<Place>): void => {
    const moved = { channel, right: 0.5, down: 0.5, ...place, ...to };
    onChange({ ...picture, places: [...picture.places.filter((one) => one !== place), moved] });
  };
  const point = ({ offsetX, offsetY, currentTarget }: TargetedMouseEvent<HTMLImageElement>): void => {
    const within = (share: number): number => Math.max(0, Math.min(1, share));
    move({ right: within(offsetX / currentTarget.width), down: within(offsetY / currentTarget.height) });
    setChannel(gauges[gauges.indexOf(channel) + 1] ?? channel);
  };
  const slider = (label: string, axis: 'right' | 'down'): VNode => (
    <Field
      label={label}
      type="range"
      max={1}
      step={0.005}
      value={place?.[axis] ?? 0.5}
      onInput={(event) => move({ [axis]: event.currentTarget.valueAsNumber })}
    />
  );
  return (
    <>
      <div class="tools">
        <Select label="Click on the picture to place" options={gauges} value={channel} onChoice={setChannel} />
        {slider('Across', 'right')}
        {slider('Down', 'down')}
      </div>
      <div class="placing">
        {/* biome-ignore lint/a11y/useKeyWithClickEvents: the sliders do the same by keyboard */}
        <img src={picture.dataUrl} alt="The structure" onClick={point} />
        {picture.places.map((one) => (
          <span key={one.channel} style={{ left: `${100 * one.right}%`, top: `${100 * one.down}%` }}>
            {one.channel}
          </span>
        ))}
      </div>
    </>
  );
}

async function shrink(file: File): Promise<Omit<Picture, 'places'>> {
  const image = await createImageBitmap(file);
  const scale = Math.min(1, LONGEST_SIDE_PX / Math.max(image.width, image.height));
  const [width, height] = [image.width, image.height].map((pixels) => Math.ceil(pixels * scale));
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  // JPEG has no transparency, and a drawing's black lines would vanish on its default of black.
  context.fillStyle = 'white';
  context.fillRect(0, 0, width, height);
  context.drawImage(image, 0, 0, width, height);
  return { dataUrl: canvas.toDataURL('image/jpeg', JPEG_QUALITY), aspect: width / height };
}
