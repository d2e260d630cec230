"""The trunks and the dispatch rule. Each is known by its name, so setting up again updates it."""

from collections.abc import Sequence

from livekit import api

from hostline.support.settings import Settings

NAME = "hostline"
ROOM_PREFIX = "phone"


async def set_inbound(client: api.LiveKitAPI, settings: Settings, numbers: Sequence[str]) -> str:
    trunk = api.SIPInboundTrunkInfo(name=NAME, numbers=numbers, allowed_addresses=settings.sip_allowed_addresses)
    # Many carriers want a password for calls out, yet cannot give one on calls in.
    if not settings.sip_allowed_addresses:
        trunk.auth_username, trunk.auth_password = _credentials(settings)
    listed = await client.sip.list_inbound_trunk(api.ListSIPInboundTrunkRequest())
    if ours := next((each for each in listed.items if each.name == NAME), None):
        return (await client.sip.update_inbound_trunk(ours.sip_trunk_id, trunk)).sip_trunk_id
    return (await client.sip.create_inbound_trunk(api.CreateSIPInboundTrunkRequest(trunk=trunk))).sip_trunk_id


async def set_rule(client: api.LiveKitAPI, settings: Settings, trunk_id: str) -> str:
    # A room for each call, named after the number dialled. The usual rule would name it after the caller.
    callee = api.SIPDispatchRuleCallee(room_prefix=ROOM_PREFIX, randomize=True)
    rule = api.SIPDispatchRuleInfo(
        name=NAME,
        trunk_ids=[trunk_id],
        rule=api.SIPDispatchRule(dispatch_rule_callee=callee),
        room_config=api.RoomConfiguration(agents=dispatches(settings)) if settings.agent_name else None,
    )
    listed = await client.sip.list_dispatch_rule(api.ListSIPDispatchRuleRequest())
    if ours := next((each for each in listed.items if each.name == NAME), None):
        return (await client.sip.update_dispatch_rule(ours.sip_dispatch_rule_id, rule)).sip_dispatch_rule_id
    created = await client.sip.create_dispatch_rule(api.CreateSIPDispatchRuleRequest(dispatch_rule=rule))
    return created.sip_dispatch_rule_id


async def set_outbound(client: api.LiveKitAPI, settings: Settings, numbers: Sequence[str]) -> str:
    trunk = api.SIPOutboundTrunkInfo(name=NAME, address=settings.sip_outbound_address, numbers=numbers)
    trunk.auth_username, trunk.auth_password = _credentials(settings)
    if ours := await outbound_trunk(client):
        return (await client.sip.update_outbound_trunk(ours, trunk)).sip_trunk_id
    return (await client.sip.create_outbound_trunk(api.CreateSIPOutboundTrunkRequest(trunk=trunk))).sip_trunk_id


async def outbound_trunk(client: api.LiveKitAPI) -> str | None:
    listed = await client.sip.list_outbound_trunk(api.ListSIPOutboundTrunkRequest())
    return next((trunk.sip_trunk_id for trunk in listed.items if trunk.name == NAME), None)


def dispatches(settings: Settings) -> list[api.RoomAgentDispatch]:
    """A worker with a name joins only the rooms that ask for it."""
    return [api.RoomAgentDispatch(agent_name=settings.agent_name)] if settings.agent_name else []


def _credentials(settings: Settings) -> tuple[str, str]:
    return settings.sip_username or "", settings.sip_password.get_secret_value() if settings.sip_password else ""
