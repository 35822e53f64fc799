import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { alertSettings } from './alerts.js';
import { crackSettings, gaugeCrackSettings } from './crack.js';
import { deflectionSettings } from './deflection.js';
import { craneSettings, fatigueSettings, gaugeFatigueSettings } from './fatigue.js';

export const structureId = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'use 1 to 64 letters, digits, "_", "." or "-", starting with a letter or digit');

export const channelName = z
  .string()
  .min(1)
  .max(LIMITS.nameLength)
  .regex(/^\P{Cc}*$/u, 'a channel name cannot hold control characters');

const text = z.string().max(200);
const coordinates = z.tuple([z.number(), z.number()]);
const strainLimit = z.number().positive().optional();

const calibration = z.strictObject({
  from: z.iso.datetime({ offset: true }).describe('The first instant that this calibration applies to.'),
  gain: z
    .number()
    .refine((gain) => gain !== 0, 'a gain of 0 would erase the gauge')
    .default(1)
    .describe('Strain is the reading times the gain, plus the offset.'),
  offsetMicrostrain: z.number().default(0).describe('Added after the gain.'),
});

const gaugeSettings = z.strictObject({
  label: text.optional().describe('A name to show beside the channel name.'),
  member: text.optional().describe('The member that the gauge is on. Alerts name it.'),
  position: coordinates.optional().describe('Where to draw the gauge: [right, up].'),
  calibrations: z.array(calibration).max(100).default([]).describe('Dated corrections. The latest one due applies.'),
  strainLimitMicrostrain: strainLimit.describe("Replaces the structure's strain limit for this gauge."),
  crack: gaugeCrackSettings.prefault({}),
  fatigue: gaugeFatigueSettings.prefault({}),
});

export const structureSettings = z.strictObject({
  name: text.optional().describe('A name to show beside the id.'),
  simulated: z.boolean().default(false).describe('Marks the structure as simulated wherever it is shown.'),
  outline: z
    .array(z.tuple([coordinates, coordinates]))
    .max(500)
    .optional()
    .describe("Lines to draw behind the gauges, each from one [right, up] to another, in the gauges' coordinates."),
  loadChannel: channelName.optional().describe('A channel that carries the hook load, not strain.'),
  temperatureChannels: z.array(channelName).max(7).default([]).describe('Channels that carry °C, not strain.'),
  lateBoundS: z.number().min(0).max(86_400).default(30).describe('How long data waits for a gap before it to fill.'),
  silentAfterS: z.number().min(10).default(7200).describe('How long a logger may send nothing before an alert.'),
  strainLimitMicrostrain: strainLimit.describe('Alert when any gauge reads beyond this, in tension or compression.'),
  gauges: z.record(channelName, gaugeSettings).default({}).describe('Settings for single gauges, by channel name.'),
  crack: crackSettings.prefault({}),
  deflection: deflectionSettings.prefault({}),
  fatigue: fatigueSettings.prefault({}),
  crane: craneSettings.optional(),
  alerts: alertSettings.prefault({}),
});

export type StructureSettings = z.output<typeof structureSettings>;
export type StructureSettingsInput = z.input<typeof structureSettings>;
export type GaugeSettings = z.output<typeof gaugeSettings>;

const UNCONFIGURED_GAUGE: GaugeSettings = gaugeSettings.parse({});

export function settingsOfGauge(settings: StructureSettings, channel: string): GaugeSettings {
  return Object.hasOwn(settings.gauges, channel) ? settings.gauges[channel] : UNCONFIGURED_GAUGE;
}

export function isGauge(settings: StructureSettings, channel: string): boolean {
  return channel !== settings.loadChannel && !settings.temperatureChannels.includes(channel);
}
