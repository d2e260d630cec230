"""Keeps a module's released import path working after it has moved."""

import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# The runtime's modules, each with the released ones that it holds.
_FORMERLY = {
    "cli.records": "cli.export",
    "cli.worker": "cli.probes",
    "compat.agent_hooks": "sessions.running_tools",
    "compat.silero": "turns.speech_models",
    "conversation.call": "conversation.phone conversation.memory",
    "conversation.dialogue_turn": "conversation.deciding",
    "conversation.history": "conversation.resuming",
    "conversation.markup": "speaking.markup",
    "conversation.style": "speaking.style",
    "knowledge.index": "knowledge.query knowledge.keywords",
    "language.name_words": "language.common_names",
    "models.embeddings": "providers.local.embeddings",
    "models.files": "providers.local.cache providers.local.hub",
    "models.loading": "providers.local.model providers.local.onnx",
    "offline.cards": "offline.intents",
    "providers.choice": "providers.defaults",
    "providers.cost": "providers.usage providers.prices",
    "providers.failover.health": "providers.failover.refusals",
    "providers.failover.llm": "providers.failover.head_start providers.failover.dialogue",
    "providers.failover.model_request": "providers.attribution",
    "providers.failover.stt": "providers.failover.listening",
    "providers.failover.tts": "providers.failover.local_voices providers.failover.speaking",
    "providers.failover.untranscribed": "providers.clip providers.failover.stream_results",
    "providers.hosted": "providers.key_terms providers.openai_options",
    "providers.local.piper": "providers.local.clauses providers.local.piper_files",
    "providers.local.whisper": "providers.prompting",
    "providers.local.whisper_files": "providers.local.whisper_convert",
    "providers.styled_answer": "speaking.structured speaking.answer",
    "server.limits": "server.quota",
    "sessions.assemble": "sessions.managed_tools",
    "sessions.lease": "sessions.ledger",
    "sessions.live_call": "sessions.pipeline sessions.turn_ends",
    "sessions.live_record": "sessions.journal",
    "sessions.phone_numbers": "telephony.numbers",
    "sessions.session": "sessions.lifecycle",
    "store.providers": "store.refusals",
    "support.audio": "audio mulaw",
    "support.clock": "clock waiting",
    "support.data_folder": "data_folder",
    "support.errors": "errors",
    "support.export": "export",
    "support.files": "files",
    "support.json_schemas": "toolkit.validation",
    "support.logs": "logs",
    "support.old_paths": "moved",
    "support.processes": "processes",
    "support.settings": "settings",
    "support.sheets": "sheets",
    "support.tool_declarations": "toolkit.templates toolkit.declarations",
    "support.tracing": "tracing",
    "support.urls": "urls",
    "toolkit.schema": "toolkit.properties",
    "transports.playout": "transports.backdrop",
    "voice.activity": "turns.activity",
    "voice.background_sound": "sessions.background_sound",
    "voice.endpointing": "turns.ending",
    "voice.expectation": "turns.expectation",
    "voice.floor": "turns.floor turns.overlap",
    "voice.handover": "turns.speakers turns.handover turns.thinking_ahead",
    "voice.keypad": "turns.keypad",
    "voice.listener": "turns.listener turns.push_to_talk",
    "voice.recording": "sessions.recording",
    "voice.silence": "turns.silence",
    "voice.speaking": "speaking.fixed_lines speaking.pronunciation speaking.pieces speaking.nodes",
    "voice.turn_taker": "sessions.voice_call",
    "voice.utterance": "turns.utterance turns.backchannels",
    "voice.voice_detector": "turns.voice_detector",
    "worker.job": "rooms.job",
    "worker.room_session": "rooms.names rooms.config",
    "worker.room_view": "rooms.view",
    "worker.room_watch": "rooms.missed rooms.watch",
    "worker.telephony.answering": "telephony.answering",
    "worker.telephony.calling_out": "telephony.calling_out",
    "worker.telephony.dialler": "telephony.dialler",
    "worker.telephony.line": "telephony.line",
    "worker.telephony.pickup": "telephony.pickup",
    "worker.telephony.trunks": "telephony.trunks",
}
RUNTIME_MOVES = {old: new for new, olds in _FORMERLY.items() for old in olds.split()}
RUNTIME_FOLDERS = ("rooms", "speaking", "telephony", "turns")
_RENAMED = {
    "hostline.sessions.journal": {"Journal": "LiveRecord"},
    "hostline.sessions.ledger": {"Ledger": "SessionLease"},
    "hostline.sessions.pipeline": {"Pipeline": "LiveCall"},
}


class _OldPaths(MetaPathFinder, Loader):
    def __init__(self, moves: Mapping[str, str], folders: Sequence[str]) -> None:
        self._moves = moves
        self._folders = folders

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        is_folder = name in self._folders
        return ModuleSpec(name, self, is_package=is_folder) if is_folder or name in self._moves else None

    def exec_module(self, module: ModuleType) -> None:
        if (path := module.__name__) in self._moves:
            sys.modules[path] = moved = import_module(self._moves[path])
            for old, new in _RENAMED.get(path, {}).items():
                setattr(moved, old, getattr(moved, new))


def keep_old_paths(package: str, moves: Mapping[str, str], folders: Sequence[str] = ()) -> None:
    """`moves` gives each module's new path by its old one, and either imports the same module.

    `folders` are the packages that are gone. All the names are within `package`.
    """
    whole_moves = {f"{package}.{old}": f"{package}.{new}" for old, new in moves.items()}
    sys.meta_path.insert(0, _OldPaths(whole_moves, [f"{package}.{folder}" for folder in folders]))
