"""Reports a local model's failures in the form that LiveKit's retries and failover act on."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from livekit.agents import APIError, APITimeoutError

from hostline.support.clock import within
from hostline.support.errors import HostlineError

Result = TypeVar("Result")


@cache
def _model_threads() -> ThreadPoolExecutor:
    """Their own, so that threads which are waiting for the database cannot silence a call."""
    return ThreadPoolExecutor(thread_name_prefix="model")


async def run_in_thread(label: str, work: Callable[[], Result], *, timeout_s: float | None = None) -> Result:
    """Nothing here is worth retrying: the same input fails the same way, and a slow thread is still busy."""
    try:
        return await within(asyncio.get_running_loop().run_in_executor(_model_threads(), work), timeout_s)
    except TimeoutError as error:
        raise APITimeoutError(f"{label} took too long. The machine is overloaded.", retryable=False) from error
    except HostlineError as error:
        raise APIError(str(error), retryable=False) from error
    except Exception as error:  # The native libraries' errors have no common base.
        raise APIError(f"{label} failed: {error}", retryable=False) from error
