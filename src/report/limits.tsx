import type { VNode } from 'preact';
import type { ReportContent } from './content.js';

const ALWAYS = [
  'This report compares the structure with its own baseline. It does not say that the structure is safe, and it does not replace an inspection.',
  'Damage that was there during the baseline counts as normal.',
];

const OF_STRAIN = [
  'A crack shows only if it changes how load is shared between gauges. One far from every gauge, one too small to soften its member, or a change below the smallest detectable in the table of gauges, is not seen.',
  'A change that is the same at every gauge cannot be told from a change of load.',
  'A gauge that is coming unstuck can look like a crack at that gauge.',
  'Nothing is seen while the structure is idle, while data is missing, or at a gauge that is faulty or a blind spot.',
  'Fatigue life is calculated from the strain at the gauge and the detail category that was given. It knows nothing of corrosion, weld defects or details with no gauge.',
];

const OF_PASSES = [
  "A pass sees only the trolley's own track, at the moment it runs. A defect that does not change the profile there, or one below the smallest detectable, is not seen.",
  'Debris on the track looks like a defect, and a parked load or an unmeasured change of temperature looks like sag.',
  'The network that comes with Spanwatch was trained on simulated passes.',
];

export function Limits({ strain, deflection }: ReportContent): VNode {
  return (
    <ul>
      {[...ALWAYS, ...(strain ? OF_STRAIN : []), ...(deflection ? OF_PASSES : [])].map((limit) => (
        <li key={limit}>{limit}</li>
      ))}
    </ul>
  );
}
