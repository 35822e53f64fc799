import { metres } from '../deflection/profile.js';
import type { CrackFinding } from '../model/findings/crack.js';
import type { DeflectionFinding } from '../model/findings/deflection.js';
import type { FatigueLifeFinding, LoadGaugesFinding } from '../model/findings/fatigue.js';
import type { Finding } from '../model/findings/index.js';
import type { SensorFaultFinding } from '../model/findings/sensor.js';
import type { GaugeFault } from '../model/screened.js';
import { type StructureSettings, settingsOfGauge } from '../model/settings/index.js';
import { listNames, utc } from '../model/text.js';

export interface Description {
  title: string;
  /** What changed, where, by how much, and what to inspect. */
  text: string;
}

const FAULT_SYMPTOMS: Record<GaugeFault, string> = {
  stuck: 'is stuck at one value',
  dead: 'no longer responds to load',
  missing: 'sends no valid readings',
  spiking: 'gives spikes that no load explains',
  noisy: 'has become noisy',
  saturated: 'is at the end of its range',
  'offset-jump': 'has jumped to a new zero',
};

/** Faults that a gauge on a broken member would show too, with what cannot be ruled out. */
const STRUCTURAL_LOOKALIKES: Partial<Record<GaugeFault, string>> = {
  stuck: 'A severed member is not excluded',
  dead: 'A severed member is not excluded',
  missing: 'A crack through the gauge is not excluded',
  saturated: 'A real strain beyond its range is not excluded',
  'offset-jump': 'Yielding or a slipped joint is not excluded',
};

type FormatTime = (timeMs: number) => string;

/** A finding in plain words. */
export function describeFinding(finding: Finding, settings: StructureSettings, instant: FormatTime = utc): Description {
  switch (finding.kind) {
    case 'crack':
      return describeCrack(finding, settings, instant);
    case 'deflection':
      return describeDefect(finding);
    case 'fatigue-life':
      return describeFatigue(finding, settings);
    case 'sensor-fault':
      return finding.fault === 'follows-reach'
        ? describeLoadGauges(finding, settings)
        : describeFault(finding, settings);
    case 'sag':
      return {
        title: `Sag of ${millimetres(finding.sizeMm)} near ${metres(finding.positionM)}`,
        text:
          `The span's broad shape has moved ${millimetres(finding.sizeMm)} from its baseline, most near ` +
          `${metres(finding.positionM)}; the limit is ${millimetres(finding.limitMm)}. Check for a load left on the ` +
          'span, repeat the pass, and inspect the bearings, the supports and any cables or tendons.',
      };
    case 'strain-limit':
      return {
        title: `Strain of ${Math.round(finding.peakMicrostrain)} µε at ${gauge(finding.channel, settings)}`,
        text:
          `${gauge(finding.channel, settings)} read ${Math.round(finding.peakMicrostrain)} µε, beyond its limit of ` +
          `${finding.limitMicrostrain} µε. Find out what load was on the structure, and inspect ` +
          `${member(finding.channel, settings)} for yielding, buckling and slipped joints.`,
      };
    case 'overload':
      return {
        title: `Overload: ${percent(finding.loadKg / finding.ratedLoadKg)} of the rated load`,
        text:
          `A lift of ${Math.round(finding.loadKg)} kg exceeded the rated ${finding.ratedLoadKg} kg. Inspect the hook, ` +
          'ropes, brakes and girders before the next lift, and check the load limiter.',
      };
    case 'silent-logger':
      return {
        title: `No data from ${listNames(finding.channels) || 'the structure'}`,
        text:
          `Data stopped after the sample of ${instant(finding.lastSampleMs)}. Without it nothing is watched there, ` +
          "and open alerts stay as they are. Check the logger's power, clock and link.",
      };
    case 'unexplained':
      return {
        title: 'Strain does not match the baseline',
        text:
          `Since about ${instant(finding.onsetMs)} the gauges have not related as they did in the baseline, and no ` +
          'member accounts for it, so cracks cannot be found. This is a new load pattern, or damage that moves many ' +
          'gauges. If the loading has not changed, inspect the main members and supports. If the structure is ' +
          'healthy, extend the baseline with this period.',
      };
    case 'bad-pass':
      return {
        title: 'A deflection pass could not be judged',
        text:
          `The pass of ${instant(finding.atMs)} was set aside: ${finding.reason.replace(/\.$/, '')}. This says ` +
          'nothing about the structure. Check the trolley and its track, and run the pass again.',
      };
  }
}

function describeCrack(finding: CrackFinding, settings: StructureSettings, instant: FormatTime): Description {
  const place = gauge(finding.channel, settings);
  const moved = listNames(finding.neighbours.map(({ channel, change }) => `${channel} ${signedPercent(change)}`));
  const alternatives = listNames((finding.alternatives ?? []).map((channel) => gauge(channel, settings)));
  const sentences = [
    `Since about ${instant(finding.onsetMs)}, ${place} has responded ${percent(Math.abs(finding.change))} ` +
      `${finding.change < 0 ? 'less' : 'more'} to load than in the baseline, measured against the other gauges.`,
    finding.severed && 'The member seems to have stopped carrying load, and may be severed.',
    moved
      ? `Other gauges moved too (${moved}), which points to the structure and not the gauge.`
      : 'No other gauge moved, so debonding of the gauge is not excluded.',
    `Inspect ${member(finding.channel, settings)} and its welds and joints for cracks${moved ? '' : ", and check the gauge's bond"}.`,
    finding.nearby && 'The damage seems to be on a member with no gauge, so inspect the members around it too.',
    alternatives && `Damage at ${alternatives} would give much the same readings, so inspect there too.`,
  ];
  return {
    title: `Possible ${finding.severed ? 'severed member' : 'crack'} at ${place}: response ${signedPercent(finding.change)}`,
    text: sentences.filter(Boolean).join(' '),
  };
}

function describeDefect(finding: DeflectionFinding): Description {
  const { sizeMm, positionM, lengthM, nearestQuarter, mirrorPositionM, label } = finding;
  const mirror =
    mirrorPositionM === undefined ? '' : ` If the trolley ran the other way, it is at ${metres(mirrorPositionM)}.`;
  const named = label === undefined ? '' : ` The structure's own model calls it "${label}".`;
  const defect = `${sizeMm < 0 ? 'dip' : 'rise'} of ${millimetres(sizeMm)} at ${metres(positionM)}`;
  return {
    title: `Local ${defect}`,
    text:
      `The deflection profile shows a ${defect}, about ${metres(lengthM)} long and nearest the ${nearestQuarter} ` +
      'point, that the baseline did not have. Inspect the deck and the members below it there, and check the ' +
      `trolley's track for debris.${mirror}${named}`,
  };
}

function describeFatigue(finding: FatigueLifeFinding, settings: StructureSettings): Description {
  const { channel, lifeUsed, estimated, limit } = finding;
  const gaps = estimated ? `, of which ${percent(estimated / lifeUsed)} is estimated for time with no data` : '';
  const used =
    channel === undefined
      ? `${percent(lifeUsed)} of the crane's design working period is used`
      : `${percent(lifeUsed)} of the fatigue life is used at ${gauge(channel, settings)}`;
  const remedy =
    channel === undefined
      ? 'Plan a special assessment or a general overhaul.'
      : `Plan a close inspection of the welds and joints of ${member(channel, settings)}.`;
  return {
    title: used,
    text: `${used}${gaps}; the alert level is ${percent(limit)}. This is calculated from counted load, not a detected crack. ${remedy}`,
  };
}

function describeFault({ channel, fault }: SensorFaultFinding, settings: StructureSettings): Description {
  const symptom = `${gauge(channel, settings)} ${FAULT_SYMPTOMS[fault]}`;
  const lookalike = STRUCTURAL_LOOKALIKES[fault];
  return {
    title: `Sensor fault: ${symptom}`,
    text:
      `${symptom}. While that lasts it is left out of crack detection and fatigue. Check the gauge, its cable and ` +
      `its logger input.${lookalike ? ` ${lookalike}, so look at ${member(channel, settings)} too.` : ''}`,
  };
}

function describeLoadGauges({ channel }: LoadGaugesFinding, settings: StructureSettings): Description {
  return {
    title: "The crane's load gauges cannot tell load from reach",
    text:
      `The load weighed with ${gauge(channel, settings)} often grows while it hangs, as it does when it follows the ` +
      'trolley. While that lasts no lift is weighed and no overload is reported, and earlier overloads are in doubt. ' +
      'Use a load channel, or fit more gauges to test lifts at different reaches.',
  };
}

function gauge(channel: string, settings: StructureSettings): string {
  const { member, label } = settingsOfGauge(settings, channel);
  return member || label ? `${channel} (${member || label})` : channel;
}

function member(channel: string, settings: StructureSettings): string {
  return settingsOfGauge(settings, channel).member || `the member under ${channel}`;
}

function percent(share: number): string {
  return `${Number((share * 100).toPrecision(3))}%`;
}

function signedPercent(share: number): string {
  return `${share > 0 ? '+' : ''}${percent(share)}`;
}

function millimetres(sizeMm: number): string {
  return `${Number(Math.abs(sizeMm).toPrecision(3))} mm`;
}
