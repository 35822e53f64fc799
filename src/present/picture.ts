import { z } from 'zod';
import { LIMITS } from '../../streams/model/limits.js';
import { channelName } from '../../streams/model/settings/index.js';

const share = z.number().min(0).max(1);

/** The owner's own picture of a structure. */
export const pictureSchema = z.strictObject({
  // An SVG could carry script and links, so only rasters are taken.
  dataUrl: z
    .string()
    .regex(
      /^data:image\/(png|jpeg|webp);base64,[A-Za-z0-9+/]+=*$/,
      'use a base64 data URL of a PNG, JPEG or WebP image',
    ),
  aspect: z.number().min(0.05).max(20).describe('Its width over its height.'),
  places: z
    .array(z.strictObject({ channel: channelName, right: share, down: share }))
    .max(LIMITS.channels)
    .describe('Where each gauge is, as shares of the width and height from the top left.'),
});

export type Picture = z.output<typeof pictureSchema>;
