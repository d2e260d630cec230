"""The tools that the app's options, the settings and a session's config add to its agents' own."""

from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack
from functools import partial

from livekit.agents import llm

from hostline.conversation import Userdata
from hostline.conversation.tool import Tool
from hostline.sessions.address_guard import AddressGuard
from hostline.sessions.config import SessionConfig
from hostline.sessions.live_record import LiveRecord
from hostline.sessions.runtime import Runtime
from hostline.store.messages import Messages
from hostline.support.errors import InvalidRequest
from hostline.toolkit.messages import message_tools
from hostline.toolkit.opening import OpenedTool, open_tools


async def open_toolset(
    runtime: Runtime,
    config: SessionConfig,
    cleanup: AsyncExitStack,
    report_error: Callable[[str, Exception], None],
    built_in: Sequence[Tool] = (),
) -> Callable[[str], Sequence[llm.Tool]]:
    """Returns the extra tools by agent name. A config that lists tools gets only the declared ones it names."""
    from_code = [*built_in, *runtime.extra_tools(config)]
    wanted = [tool for tool in runtime.settings.tools if config.tools is None or tool.name in config.tools]
    opened = await open_tools(wanted, http=runtime.http, cleanup=cleanup, report_error=report_error) if wanted else []
    if config.inline_tools:
        opened += await _open_inline(config, AddressGuard(runtime.settings.allow_hosts), cleanup, report_error)
    return lambda agent: [*from_code, *(o.tool for o in opened if o.agents is None or agent in o.agents)]


def built_in_tools(runtime: Runtime, live_record: LiveRecord, userdata: object) -> list[Tool]:
    """Those that the app's `documents` and `messages` ask for."""
    if not runtime.app.messages:
        return runtime.document_tools
    config = live_record.config
    notify = [url for url in (runtime.settings.webhook_url, config.webhooks.on_fact) if url]
    store = partial(Messages(runtime.database, live_record.venue, live_record.org).leave, live_record.id, notify=notify)
    region = (userdata if isinstance(userdata, Userdata) else Userdata()).phone_region()
    leave = (lambda **_: True) if config.rehearsal else store
    return [*runtime.document_tools, *message_tools(leave, region, config.calling_number)]


async def _open_inline(
    config: SessionConfig, guard: AddressGuard, cleanup: AsyncExitStack, report_error: Callable[[str, Exception], None]
) -> list[OpenedTool]:
    allowed = []
    for declared in config.inline_tools:
        try:
            # Again, since the session may resume in a process that allows fewer hosts.
            await guard.check(str(declared.url))
            allowed.append(declared)
        except InvalidRequest as error:
            report_error("tool", error)
    http = await cleanup.enter_async_context(guard.client())
    return await open_tools(
        allowed, http=http, cleanup=cleanup, report_error=report_error, resolver=guard, hide_keys=True
    )
