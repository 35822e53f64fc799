"""Times pyLife's compiled counters on a file of float64 readings. Prints CPU seconds and cycle counts as JSON."""

import json
import sys
import time

import numpy as np
from pylife.stress.rainflow import FourPointDetector, LoopValueRecorder, ThreePointDetector


class Counter(LoopValueRecorder):
    """Only counts. The stock recorder copies all earlier cycles at every frame, which would be unfair to pyLife."""

    cycles = 0

    def record_values(self, values_from, values_to):
        self.cycles += len(values_from)

    def report_chunk(self, chunk_size):
        pass


def run(detector_type, readings, frame):
    counter = Counter()
    detector = detector_type(recorder=counter)
    started = time.process_time()
    for start in range(0, len(readings), frame):
        detector.process(readings[start : start + frame])
    seconds = time.process_time() - started
    return {"seconds": seconds, "cycles": counter.cycles + (len(detector.residuals) - 1) / 2}


readings, frame, repeats = np.fromfile(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
runs = [run(detector, readings, frame) for detector in (FourPointDetector, ThreePointDetector) for _ in range(repeats)]
print(json.dumps(min(runs, key=lambda result: result["seconds"])))
