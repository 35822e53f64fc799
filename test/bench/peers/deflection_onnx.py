"""Times ONNX Runtime on one thread, with the same network, weights and windows. JSON in and out."""
import json
import sys
import time

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

job = json.load(sys.stdin)
nodes, constants = [], []


def add(op, *values, **attributes):
    names = [f"c{len(constants) + i}" for i in range(len(values))]
    constants.extend(numpy_helper.from_array(np.float32(value), name) for value, name in zip(values, names))
    nodes.append(helper.make_node(op, [f"x{len(nodes)}", *names], [f"x{len(nodes) + 1}"], **attributes))


for index, layer in enumerate(job["layers"]):
    kernel = np.reshape(layer["weights"], (layer["kernel"], layer["inChannels"], layer["outChannels"]))
    convolves = index < job["convolutions"]
    if index == job["convolutions"]:
        add("Flatten")
    if convolves:
        add("Conv", kernel.transpose(2, 1, 0), layer["bias"], strides=[layer["stride"]], auto_pad="SAME_UPPER")
    else:
        add("Gemm", kernel.transpose(1, 0, 2).reshape(-1, layer["outChannels"]), layer["bias"])
    if layer["slope"]:
        add("PRelu", np.reshape(layer["slope"], (-1, 1) if convolves else -1))
    if layer["pooled"]:
        add("MaxPool", kernel_shape=[2])
add("Softmax")

ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("x0", f"x{len(nodes)}")]
graph = helper.make_graph(nodes, "table2", *ends, constants)
model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = options.inter_op_num_threads = 1
session = onnxruntime.InferenceSession(model.SerializeToString(), options)
windows = np.lib.stride_tricks.sliding_window_view(np.float32(job["series"]), 50)[:, None, :].copy()


def timed(batch):
    started = time.process_time()
    parts = [session.run(None, {"x0": windows[first : first + batch]})[0] for first in range(0, len(windows), batch)]
    return time.process_time() - started, np.concatenate(parts)


seconds, result = min((timed(batch) for batch in job["batches"] for _ in range(3)), key=lambda run: run[0])
print(json.dumps({"seconds": seconds, "result": result.ravel().tolist()}))
