"""Static int8, so that no result depends on its batch mates."""

import logging
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from bernie.backends.quiet import import_quietly
from bernie.checkpoint.load import Checkpoint
from bernie.data.batch import TASK, Sequence, leading
from bernie.data.rows import rectangles
from bernie.errors import BernieError
from bernie.shipping.export import write_packed

CALIBRATION_TOKENS = 4_000


def quantize(checkpoint: Checkpoint, sequences: list[Sequence]) -> Any:
    """An OpenVINO graph, calibrated on a sample of these sequences."""
    openvino, nncf = import_quietly("openvino"), import_quietly("nncf")
    nncf.set_log_level(logging.ERROR)
    order = np.random.default_rng(0).permutation(len(sequences))
    sample = leading([sequences[i] for i in order], CALIBRATION_TOKENS)
    inputs = [rectangle.inputs for rectangle in rectangles(sample, TASK)]
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        try:
            write_packed(checkpoint, Path(scratch, "graph.onnx"))
        except OSError as error:
            raise BernieError(
                f"Cannot write to {tempfile.gettempdir()}: {error.strerror}.\n"
                "Make room for a copy of the model there, or name another folder in TMPDIR."
            ) from error
        graph = openvino.Core().read_model(Path(scratch, "graph.onnx"))
        # What OpenVINO's converter does next. The converter itself would send telemetry.
        import_quietly("openvino._offline_transformations").apply_moc_transformations(graph, False)
        return nncf.quantize(
            graph,
            nncf.Dataset(inputs),
            model_type=nncf.ModelType.TRANSFORMER,
            subset_size=len(inputs),
            # Attention's own products are too small to gain from int8.
            ignored_scope=nncf.IgnoredScope(types=["ScaledDotProductAttention"], validate=False),
            advanced_parameters=nncf.AdvancedQuantizationParameters(
                # Weights of seven bits: without VNNI, eight would saturate the CPU's 16-bit sums.
                overflow_fix=nncf.OverflowFix.ENABLE,
                disable_bias_correction=True,  # a fifth of the time, for no smaller error
            ),
        )
