import { RIG_CRACK_PLACES, RIG_CYCLE_HZ } from '../../src/simulate/strain/index.js';
import { PAPER_METHODS, type PaperMethod, runPaperMethod } from '../../streams/strain/paper/method.js';
import { comparePairs, type PairResult } from '../../streams/strain/paper/pairs.js';
import { fastest, printTable } from '../support/bench.js';
import { columnsOf, fitWithScikitLearn, rigTests } from '../support/paper.js';

const PUBLISHED = {
  with: [76.99, 77.44, 76.88, 75.44, 71.66, 76.04, 63.5, 77.87],
  without: [63.27, 62.36, 61.9, 59.57, 65.1, 65.41, 66.63, 68.7],
};
/** The paper's cut takes about a fifth of the angle's section. */
const CHANGE = -0.2;
/** The paper leaves pairs above this out of its second row, as mere offsets. */
const OFFSET_ACCURACY = 0.9;
const TEST_S = 30;
const SOLVERS = ['newton-cholesky', 'liblinear', 'lbfgs', 'newton-cg'];

const percent = (pairs: PairResult[]) =>
  ((100 * pairs.reduce((sum, { accuracy }) => sum + accuracy, 0)) / pairs.length).toFixed(2);

function tableTwo(method: PaperMethod) {
  const tests = RIG_CRACK_PLACES.flatMap((place, scenario) =>
    [1, 2].map((trial) => {
      const { baseline, record, channel = '' } = rigTests(place, CHANGE, TEST_S, { seed: 10 * scenario + trial });
      const result = runPaperMethod(method, [baseline], [record]);
      const others = result.pairs.filter(({ channels }) => !channels.includes(channel));
      return {
        name: `#${scenario + 1}-${trial} ${place}`,
        with: percent(result.pairs.filter(({ channels }) => channels.includes(channel))),
        without: percent(others.filter(({ accuracy }) => accuracy <= OFFSET_ACCURACY)),
        flagged: result.crack ? 'yes' : 'no',
        located: result.channel === channel ? 'yes' : 'no',
      };
    }),
  );
  const published = [
    ['Published, with', ...PUBLISHED.with],
    ['Published, without', ...PUBLISHED.without],
  ];
  printTable(
    [`${method}, accuracy (%)`, ...tests.map(({ name }) => name)],
    [
      ['With the cracked gauge', ...tests.map((test) => test.with)],
      ['Without it', ...tests.map((test) => test.without)],
      ['A pair reaches 70%', ...tests.map((test) => test.flagged)],
      ['Cracked gauge ranks first', ...tests.map((test) => test.located)],
      ...(method === 'paper' ? published : []),
    ],
  );
}

function speed(label: string, change: number) {
  const { baseline, record } = rigTests('F-11', change, 1 / RIG_CYCLE_HZ, {});
  const [before, after] = [columnsOf(baseline), columnsOf(record)];
  const compare = () => comparePairs(baseline.channels, before, after);
  const rounds = 50;
  const ours = fastest(() => Array.from({ length: rounds }, compare)[0]);
  const seconds = ours.seconds / rounds;
  const runs = [...SOLVERS.map((solver) => ({ solver })), { solver: SOLVERS[0], tol: 1e-10 }];
  const rows = fitWithScikitLearn(before, after, runs).map(({ seconds: peerSeconds, fits }, run) => {
    const gaps = fits.map(({ accuracy }, pair) => Math.abs(accuracy - ours.result.pairs[pair].accuracy));
    return [
      `scikit-learn ${Object.values(runs[run]).join(', tol ')}`,
      (1000 * peerSeconds).toFixed(0),
      (peerSeconds / seconds).toFixed(0),
      gaps.filter((gap) => gap < 1e-9).length,
      (100 * Math.max(...gaps)).toFixed(2),
    ];
  });
  printTable(
    [`276 fits of 800 points, ${label}`, 'CPU ms', 'Times ours', 'Equal accuracies', 'Largest difference (points)'],
    [['Spanwatch', (1000 * seconds).toFixed(1), 1, '', ''], ...rows],
  );
}

for (const method of PAPER_METHODS) tableTwo(method);
speed('cracked rig', CHANGE);
speed('sound rig', 0);
