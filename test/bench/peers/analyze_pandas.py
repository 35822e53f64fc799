"""The job of `spanwatch analyze`, as a competent script would do it with pandas, SciPy and pyLife.

It reads the file, or a folder's files, in chunks, masks missing readings, and keeps counts and extremes. It takes out spikes, tests each
5 s window for stuck, noisy and jumping gauges, counts rainflow cycles, and compares each gauge's high-passed response
with what the others predict from the first chunk. With --unscreened it leaves out the gauge checks.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from pylife.stress.rainflow import FourPointDetector, LoopValueRecorder
from scipy import linalg, signal

CHUNK_ROWS = 60_000
WINDOW_ROWS = 500
BIN_EDGES = np.arange(0, 4001, 2.0)


class Histogram(LoopValueRecorder):
    """Bins as it goes. The stock recorder copies all earlier cycles at every chunk, which would be unfair to pyLife."""

    def __init__(self):
        super().__init__()
        self.counts = np.zeros(len(BIN_EDGES) - 1)

    def record_values(self, values_from, values_to):
        ranges = np.abs(np.asarray(values_to) - np.asarray(values_from))
        self.counts += np.histogram(ranges, len(self.counts), (BIN_EDGES[0], BIN_EDGES[-1]))[0]

    def report_chunk(self, chunk_size):
        pass


def screen(strain):
    """Replaces spikes by the median of three, and says which gauges have a faulty window."""
    left, middle, right = strain[:, :-2], strain[:, 1:-1], strain[:, 2:]
    median = np.clip(middle, np.minimum(left, right), np.maximum(left, right))
    steps = np.abs(np.diff(strain, prepend=strain[:, :1]))
    windows = steps[:, : steps.shape[1] // WINDOW_ROWS * WINDOW_ROWS].reshape(len(steps), -1, WINDOW_ROWS)
    noise, largest = windows.mean(axis=2), windows.max(axis=2)
    usual = np.median(noise, axis=1, keepdims=True)
    np.copyto(middle, median, where=np.abs(middle - median) > 20 * usual)
    return ((largest == 0) | (noise > 10 * usual) | (largest > 100 * usual)).any(axis=1)


def start(gauges, rate_hz):
    sos = signal.butter(1, 0.05, "highpass", fs=rate_hz, output="sos")
    return sos, np.zeros((len(sos), len(gauges), 2)), [FourPointDetector(recorder=Histogram()) for _ in gauges]


def chunks(path):
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        yield from pd.read_csv(file, chunksize=CHUNK_ROWS, na_values=["NAN", "-7999"])


samples, lows, highs, changes, faulty, weights = 0, np.inf, -np.inf, [], False, None
for chunk in chunks(Path(sys.argv[1])):
    steps_s = pd.to_datetime(chunk.pop("time"), format="ISO8601").diff().dt.total_seconds()
    strain = np.require(chunk.to_numpy(float).T, requirements="CW")
    valid = np.isfinite(strain)
    if weights is None:
        sos, memory, detectors = start(chunk.columns, 1 / steps_s.median())
    samples += valid.sum(axis=1)
    lows, highs = np.fmin(lows, np.nanmin(strain, axis=1)), np.fmax(highs, np.nanmax(strain, axis=1))
    if "--unscreened" not in sys.argv:
        faulty = faulty | screen(strain)
    for detector, readings, ok in zip(detectors, strain, valid):
        detector.process(readings if ok.all() else readings[ok])
    response, memory = signal.sosfilt(sos, strain if valid.all() else np.nan_to_num(strain), zi=memory)
    covariance = response @ response.T
    if weights is None:
        precision = linalg.inv(covariance)
        weights = np.eye(len(precision)) - precision / np.diag(precision)[:, None]
    changes.append(np.diag(weights @ covariance) / np.diag(weights @ covariance @ weights.T) - 1)

channels = [
    {
        "name": name,
        "samples": int(samples[i]),
        "min": lows[i],
        "max": highs[i],
        "faulty": bool(np.broadcast_to(faulty, len(lows))[i]),
        "change": changes[-1][i],
        "cycles": [[BIN_EDGES[b + 1], n] for b, n in enumerate(detectors[i].recorder.counts) if n],
    }
    for i, name in enumerate(chunk.columns)
]
print(json.dumps({"channels": channels}))
