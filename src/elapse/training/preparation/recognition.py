"""Converting the recognition teacher from ONNX to plain tensors, in the cache."""

import json
from pathlib import Path

import onnx
from onnx import helper, numpy_helper
from safetensors.numpy import save_file

from elapse.training.preparation.sources import teacher_file
from elapse.training.teacher import TEACHER_FILE


def convert_teacher(data: Path, cache: Path) -> None:
    graph = onnx.load_from_string(teacher_file(data, "recognition/mbf.onnx")).graph
    nodes = [
        {
            "op": node.op_type,
            "inputs": list(node.input),
            "output": node.output[0],
            **{option.name: helper.get_attribute_value(option) for option in node.attribute},
        }
        for node in graph.node
    ]
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    save_file(weights, cache / TEACHER_FILE, {"nodes": json.dumps(nodes)})
