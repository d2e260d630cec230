"""`HOSTLINE_VAD` chooses the build of Silero that a call is heard with."""

from unittest.mock import patch

import pytest
from livekit.plugins.silero.onnx_model import OnnxModel

from hostline import App
from hostline.voice.voice_detector import WINDOW_BYTES, VoiceDetector
from tests.loopback import Deepgram, OpenAI, Say, in_order, tone
from tests.spoken import Phone, voiced
from tests.vendors import settings_for

pytestmark = pytest.mark.parametrize("vad", ["silero", "bundled"])
QUESTION = "What is your address?"


def voiced_share(vad, pcm):
    detector = VoiceDetector(vad)
    detector.hears_voice(bytes(64_000), mid_speech=False)
    windows = [pcm[at : at + WINDOW_BYTES] for at in range(0, len(pcm), WINDOW_BYTES)]
    return sum(detector.hears_voice(window, mid_speech=False) for window in windows) / len(windows)


def test_speech_is_a_voice_and_a_tone_is_not(vad):
    assert voiced_share(vad, voiced(QUESTION)) > 0.8
    assert voiced_share(vad, tone("x" * 20, 16_000)) < 0.3


@pytest.mark.virtual_time
async def test_a_call_uses_the_plugin_only_when_it_is_chosen(open_manager, vad):
    with patch.object(OnnxModel, "__call__", autospec=True, side_effect=OnnxModel.__call__) as plugin:
        async with Deepgram(in_order([QUESTION])) as ear, OpenAI(lambda _: Say("Noted.")) as model:
            phone = await Phone().reach(await open_manager(App(), **settings_for(deepgram=ear, openai=model), vad=vad))
            await phone.say(QUESTION)
            await phone.answered()
            await phone.session.stop()
    assert phone.said("user") == [QUESTION] and plugin.called is (vad == "silero")
