"""Run a text encoder that was exported to ONNX."""

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


class OnnxEncoder:
    def __init__(self, weights: Path) -> None:
        # Official builds report usage to Microsoft unless this is set before the import.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Each call runs on its caller's thread, so there is no pool to spin or to compete with
        # other requests.
        options.intra_op_num_threads = 1
        options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # An arena keeps its peak size for good.
        options.enable_mem_pattern = False  # Planned per input length, which always differs.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._outputs = [self._session.get_outputs()[0].name]

    def __call__(self, token_ids: list[int]) -> NDArray[np.float32]:
        """One vector for each token, or a single row if the model pools them itself."""
        ids = np.array([token_ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        (states,) = self._session.run(self._outputs, {name: known[name] for name in self._inputs})
        return states.reshape(-1, states.shape[-1])
