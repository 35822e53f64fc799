import type { ComponentChildren, VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { categoryOf } from '../../streams/alerts/policy.js';
import { Badge, SimulatedTag, STATUS_STANDINGS } from '../present/badge.js';
import { counted, instant } from '../present/format.js';
import { SHARED_STYLE } from '../present/style.js';
import { Facts } from '../present/table.js';
import { VERSION } from '../version.js';
import type { ReportContent } from './content.js';
import { EquipmentFindings, StructuralFindings } from './findings.js';
import { Limits } from './limits.js';
import { Actions, Coverage, Deflection, Fatigue, GaugeHealth } from './sections.js';
import { REPORT_STYLE } from './style.js';

/** The file is opened from disks and mailboxes, where no server sets a policy for it. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const VERDICTS: Record<ReportContent['status'], string> = {
  change: 'The structure no longer behaves as it did in its baseline. Inspect the places named below.',
  'no-change': 'No change since baseline was found, within the limits given at the end of this report.',
  unknown: 'The data does not allow a judgement.',
};

/** One printable HTML page, with no script and nothing to fetch. */
export function renderReport(content: ReportContent): string {
  return `<!doctype html>\n${renderToString(<Report content={content} />)}\n`;
}

function Report({ content }: { content: ReportContent }): VNode {
  const { structure, settings, status, reason, period, madeMs, strain, deflection, audit } = content;
  const name = settings.name || structure;
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="content-security-policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Monitoring report: ${name}`}</title>
        <style dangerouslySetInnerHTML={{ __html: SHARED_STYLE + REPORT_STYLE }} />
      </head>
      <body>
        <main>
          <header class="stack">
            <p class="muted">Monitoring report</p>
            <h1>
              {name} <SimulatedTag simulated={settings.simulated} />
            </h1>
            <p class={`verdict ${STATUS_STANDINGS[status].tone}`}>
              <Badge {...STATUS_STANDINGS[status]} /> {VERDICTS[status]} {reason}
            </p>
            {status !== 'change' && <OtherFindings {...content} />}
            <Facts
              facts={[
                ['Period', period],
                ['Made', `${instant(madeMs)} by Spanwatch ${VERSION}`],
              ]}
            />
          </header>
          <Section title="Findings on the structure">
            <StructuralFindings {...content} />
          </Section>
          <Section title="Data and baseline">
            <Coverage {...content} />
          </Section>
          <Section title="Sensors and loggers">
            {strain && <GaugeHealth {...content} strain={strain} />}
            <EquipmentFindings {...content} />
          </Section>
          {deflection?.curves && (
            <Section title="Deflection">
              <Deflection report={deflection} curves={deflection.curves} dated={content.dated} />
            </Section>
          )}
          {strain && (
            <Section title="Fatigue">
              <Fatigue fatigue={strain.fatigue} settings={settings} />
            </Section>
          )}
          {audit && (
            <Section title="Who did what">
              <Actions audit={audit} findings={content.findings} />
            </Section>
          )}
          <Section title="What the method cannot see">
            <Limits {...content} />
          </Section>
        </main>
      </body>
    </html>
  );
}

/** An overload or a spent life changes no status, and must not hide behind a verdict of no change. */
function OtherFindings({ findings }: ReportContent): VNode | null {
  const standing = findings.filter(
    ({ finding, alert }) => categoryOf(finding.kind) === 'structural' && (alert?.open ?? true),
  );
  if (standing.length === 0) return null;
  return (
    <p class="verdict warning">
      <Badge tone="warning" label={counted(standing.length, 'finding')} /> on load or fatigue, listed below.
    </p>
  );
}

function Section({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}
