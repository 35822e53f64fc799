"""Reads series in microstrain as JSON. Prints their counts by `rainflow`, and their Miner sums by `fatpack`."""

import json
import sys

import fatpack
import numpy as np
import rainflow

MPA_PER_MICROSTRAIN = 0.21

request = json.load(sys.stdin)
answers = []
for series in request["series"]:
    cycles = rainflow.count_cycles(series, ndigits=9)
    stresses = np.array(cycles) * [MPA_PER_MICROSTRAIN, 1]
    damage = [fatpack.TriLinearEnduranceCurve(category).find_miner_sum(stresses) for category in request["categories"]]
    answers.append({"cycles": cycles, "damage": damage})
json.dump(answers, sys.stdout)
