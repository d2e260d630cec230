"""What the LiveKit server knows about a room."""

import time
from dataclasses import dataclass, field

from livekit import api

from hostline.worker.room_session import session_of
from hostline.worker.telephony.hold_tone import hears_silence
from hostline.worker.telephony.trunks import ROOM_PREFIX

Kind = api.ParticipantInfo
JOIN_S = 10
NANOSECONDS = 1e9


@dataclass(frozen=True)
class RoomView:
    """The default is a room that has closed."""

    name: str = ""
    people: list[api.ParticipantInfo] = field(default_factory=list)
    has_agent: bool = False
    dispatches: list[api.AgentDispatch] = field(default_factory=list)
    """Those for this deployment's workers, oldest first."""
    needs_hold_tone: bool = False

    @classmethod
    async def of(cls, client: api.LiveKitAPI, name: str, agent_name: str) -> "RoomView":
        present = (await client.room.list_participants(api.ListParticipantsRequest(room=name))).participants
        people = sorted((p for p in present if p.kind in (Kind.STANDARD, Kind.SIP)), key=lambda p: p.joined_at_ms)
        dispatches = await client.agent_dispatch.list_dispatch(name) if people else []
        ours = sorted((d for d in dispatches if d.agent_name == agent_name), key=lambda d: d.state.created_at)
        return cls(name, people, any(p.kind == Kind.AGENT for p in present), ours, hears_silence(list(present)))

    @property
    def asked_for_us(self) -> bool:
        """Every room asks for the nameless agent, so that alone does not make it ours."""
        if not self.dispatches or session_of(self.name):
            return False
        return bool(self.dispatches[0].agent_name) or (is_phone_room(self.name) and self.sip_attributes is not None)

    @property
    def sip_attributes(self) -> dict[str, str] | None:
        return dict(self.people[0].attributes) if self.people and self.people[0].kind == Kind.SIP else None

    @property
    def metadata(self) -> str:
        return self.dispatches[0].metadata if self.dispatches else ""

    def expects_a_worker(self, since: float) -> bool:
        """Whether one has accepted the call after `since`, and may still be joining."""
        accepted = (job.state.started_at / NANOSECONDS for each in self.dispatches for job in each.state.jobs)
        return max(accepted, default=0) > max(since, time.time() - JOIN_S)


def is_phone_room(name: str) -> bool:
    return name.startswith(f"{ROOM_PREFIX}_")
