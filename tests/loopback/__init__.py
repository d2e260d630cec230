"""Local servers that speak the hosted providers' wire protocols, for LiveKit's real plugins to talk to."""

from tests.loopback.anthropic_api import Anthropic
from tests.loopback.assemblyai_api import AssemblyAI
from tests.loopback.brains import scripted
from tests.loopback.cartesia_api import Cartesia, tone
from tests.loopback.chat import Call, Request, Say
from tests.loopback.deepgram_api import Deepgram, in_order
from tests.loopback.faults import Fault
from tests.loopback.openai_api import OpenAI
from tests.loopback.openai_realtime_api import OpenAIRealtime

__all__ = [
    "Anthropic",
    "AssemblyAI",
    "Call",
    "Cartesia",
    "Deepgram",
    "Fault",
    "OpenAI",
    "OpenAIRealtime",
    "Request",
    "Say",
    "in_order",
    "scripted",
    "tone",
]
