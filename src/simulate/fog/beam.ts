import { tabulate } from '../../../streams/deflection/series.js';

/** A length of the span whose bending stiffness has fallen by the share `loss`. */
export interface StiffnessLoss {
  positionM: number;
  lengthM: number;
  loss: number;
}

const NODES = 2001;

/**
 * The deflection of a simply supported Euler-Bernoulli beam under its own weight, at evenly spaced nodes, as a share
 * of the intact beam's at midspan. Downwards is negative.
 */
export function selfWeightShape(spanM: number, losses: StiffnessLoss[]): Float64Array {
  const step = 1 / (NODES - 1);
  let slope = 0;
  let height = 0;
  const heights = tabulate(NODES, (node) => {
    const x = node * step;
    const stiffness = losses
      .filter(({ positionM, lengthM }) => Math.abs(x * spanM - positionM) <= lengthM / 2)
      .reduce((left, { loss }) => left * (1 - loss), 1);
    height += slope * step;
    // The moment is x(1 - x)/2, and the intact beam's midspan deflection 5/384.
    slope += (((384 / 5) * x * (1 - x)) / 2 / stiffness) * step;
    return height;
  });
  return heights.map((value, node) => value - height * node * step);
}
