"""The two builds of Silero that `HOSTLINE_VAD` chooses between. Each gives the chance that a window is speech."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from livekit import local_inference
from numpy.typing import NDArray

VadName = str
Window = NDArray[np.int16]
SAMPLE_RATE = 16_000
WINDOW_SAMPLES = local_inference.VAD_WINDOW_SAMPLES
FULL_SCALE = 32_768


def load_vad(name: VadName) -> None:
    """Call it first on the main thread, where LiveKit insists that plugins register."""
    if name == "silero":
        _plugin_session()


def speech_model(name: VadName) -> Callable[[Window], float]:
    """One for each stream of audio, since it remembers what it has heard."""
    if name != "silero":
        return local_inference.VAD().predict
    # The plugin's public stream answers from a thread and has a clock of its own, so its model is called directly.
    from livekit.plugins.silero.onnx_model import OnnxModel

    model = OnnxModel(onnx_session=_plugin_session(), sample_rate=SAMPLE_RATE)
    return lambda window: model(window.astype(np.float32) / FULL_SCALE)


@cache
def _plugin_session() -> Any:
    from livekit.plugins.silero.onnx_model import new_inference_session

    return new_inference_session(force_cpu=True)
