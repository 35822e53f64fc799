"""A strain worker as a competent script would be, with confluent-kafka, NumPy, SciPy and pyLife.

It decodes binary frames, drops repeats, and gathers 5 s windows. For each it keeps counts and extremes, takes out
spikes, tests for stuck, noisy and jumping gauges, counts rainflow cycles, and compares each gauge's high-passed response
with what the others predict from the baseline. It writes a summary each minute. It does not reorder late frames,
checkpoint its state or publish reports, all of which Spanwatch does.

Usage: kafka_worker.py BROKERS TOPIC RESULTS_TOPIC FRAMES
"""

import json
import struct
import sys
import time

import numpy as np
from confluent_kafka import Consumer, Producer
from pylife.stress.rainflow import FourPointDetector, LoopValueRecorder
from scipy import linalg, signal

HEADER = struct.Struct("<4sHHddII")
WINDOW_S = 5
WINDOWS_PER_SUMMARY = 12
BASELINE_WINDOWS = 12
BINS = 2000


class Histogram(LoopValueRecorder):
    """Bins as it goes. The stock recorder copies all earlier cycles at every window, which would be unfair to pyLife."""

    def __init__(self):
        super().__init__()
        self.counts = np.zeros(BINS)

    def record_values(self, values_from, values_to):
        np.add.at(self.counts, np.minimum(np.abs(values_to - values_from) / 2, BINS - 1).astype(int), 1)

    def report_chunk(self, chunk_size):
        pass


class Structure:
    def __init__(self, gauges, rate_hz):
        self.sos = signal.butter(1, 0.05, "highpass", fs=rate_hz, output="sos")
        self.memory = np.zeros((1, gauges, 2))
        self.detectors = [FourPointDetector(recorder=Histogram()) for _ in range(gauges)]
        self.frames, self.windows, self.last_ms = [], 0, -np.inf
        self.samples, self.lows, self.highs = 0, np.inf, -np.inf
        self.noise = self.weights = self.change = None
        self.faulty, self.covariance = False, 0

    def screen(self, strain):
        left, middle, right = strain[:, :-2], strain[:, 1:-1], strain[:, 2:]
        median = np.clip(middle, np.minimum(left, right), np.maximum(left, right))
        steps = np.abs(np.diff(strain))
        noise, largest = steps.mean(axis=1), steps.max(axis=1)
        self.noise = noise if self.noise is None else 0.95 * self.noise + 0.05 * noise
        np.copyto(middle, median, where=np.abs(middle - median) > 20 * self.noise[:, None])
        self.faulty = (largest == 0) | (noise > 10 * self.noise) | (largest > 100 * self.noise)

    def judge(self, strain):
        response, self.memory = signal.sosfilt(self.sos, strain, zi=self.memory)
        forgetting = 1 if self.weights is None else 0.8
        self.covariance = forgetting * self.covariance + response @ response.T
        if self.weights is not None:
            predicted = self.weights @ self.covariance
            self.change = np.diag(predicted) / np.einsum("ij,ij->i", predicted, self.weights) - 1
        elif self.windows >= BASELINE_WINDOWS:
            precision = linalg.inv(self.covariance)
            self.weights = np.eye(len(precision)) - precision / np.diag(precision)[:, None]

    def close_window(self):
        strain = np.concatenate(self.frames, axis=1, dtype=float)
        self.frames.clear()
        self.windows += 1
        valid = np.isfinite(strain)
        whole = valid.all()
        self.samples += valid.sum(axis=1)
        self.lows = np.fmin(self.lows, np.fmin.reduce(strain, axis=1))
        self.highs = np.fmax(self.highs, np.fmax.reduce(strain, axis=1))
        self.screen(strain)
        for detector, readings, ok in zip(self.detectors, strain, valid):
            detector.process(readings if whole else readings[ok])
        self.judge(strain if whole else np.nan_to_num(strain))

    def summary(self):
        fields = {"min": self.lows, "max": self.highs, "samples": self.samples, "faulty": self.faulty}
        change = None if self.change is None else self.change.tolist()
        return json.dumps({**{name: values.tolist() for name, values in fields.items()}, "change": change})


brokers, topic, results, total = sys.argv[1], sys.argv[2], sys.argv[3], int(sys.argv[4])
consumer = Consumer(
    {"bootstrap.servers": brokers, "group.id": results, "auto.offset.reset": "earliest", "fetch.queue.backoff.ms": 10}
)
consumer.subscribe([topic])
producer = Producer({"bootstrap.servers": brokers, "acks": "all"})
structures, frames, readings, started = {}, 0, 0, None
while frames < total:
    for message in consumer.consume(min(500, total - frames), 1):
        started = started or (time.perf_counter(), time.process_time())
        key, value = message.key(), message.value()
        frames += 1
        _, gauges, width, start_ms, rate_hz, samples, name_bytes = HEADER.unpack_from(value)
        state = structures.get(key) or structures.setdefault(key, Structure(gauges, rate_hz))
        if start_ms <= state.last_ms:
            continue
        state.last_ms = start_ms
        offset = HEADER.size + -(-name_bytes // 8) * 8
        state.frames.append(np.frombuffer(value, f"<f{width}", offset=offset).reshape(gauges, samples))
        readings += gauges * samples
        if len(state.frames) * samples >= WINDOW_S * rate_hz:
            state.close_window()
            if state.windows % WINDOWS_PER_SUMMARY == 0:
                producer.produce(results, state.summary(), key)
producer.flush()
seconds, cpu_seconds = time.perf_counter() - started[0], time.process_time() - started[1]
print(json.dumps({"readings": readings, "seconds": seconds, "cpuSeconds": cpu_seconds}))
consumer.close()
