import type { VNode } from 'preact';
import type { DeflectionReport } from '../../../../streams/deflection/report.js';
import { deflectionFacts, PassChart, ResidualChart, SagChart } from '../../../present/deflection.js';
import { instant } from '../../../present/format.js';
import { Facts } from '../../../present/table.js';
import { Card, Problem } from '../../parts/layout.js';
import { Learning } from './baseline.js';

export function DeflectionTab({ report }: { report: DeflectionReport }): VNode {
  const { baseline, curves, defects, sagTrend, lastBadPass, modelError } = report;
  return (
    <>
      <Card title="Passes">
        <Facts facts={deflectionFacts(report)} />
        {!baseline.closed && (
          <Learning progress={baseline.progress}>Until it is learned, no defect can be found.</Learning>
        )}
        {lastBadPass && (
          <p class="hint">
            The pass of {instant(lastBadPass.timeMs)} was not judged: {lastBadPass.reason}
          </p>
        )}
        <Problem message={modelError} />
      </Card>
      {curves && (
        <div class="columns">
          <Card
            title="Residual and score"
            hint="What is left of the pass once its baseline and its broad shape are taken away."
          >
            <ResidualChart curves={curves} defectsAtM={defects.map(({ positionM }) => positionM)} />
          </Card>
          <div class="stack">
            <Card
              title="Latest pass"
              hint={`${instant(curves.timeMs)}${curves.reversed ? ', run from the far end' : ''}`}
            >
              <PassChart curves={curves} />
            </Card>
            {sagTrend.length > 0 && (
              <Card title="Sag trend">
                <SagChart trend={sagTrend} dated />
              </Card>
            )}
          </div>
        </div>
      )}
    </>
  );
}
