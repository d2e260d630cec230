import asyncio
import threading

import pytest

from hostline.providers.local.failures import run_in_thread
from hostline.support.clock import within


async def test_a_cancellation_that_comes_with_the_result_is_kept():
    result = asyncio.get_running_loop().create_future()
    waiting = asyncio.create_task(within(result, 60))
    await asyncio.sleep(0)
    result.set_result("late")
    waiting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await waiting


@pytest.mark.parametrize("steps", range(4))
async def test_a_local_model_that_finishes_as_the_caller_hangs_up_cannot_keep_the_call_alive(steps):
    began, finished = threading.Event(), threading.Event()

    async def listen():
        await run_in_thread("Whisper", lambda: began.wait() and finished.set(), timeout_s=60)
        await asyncio.Event().wait()

    listening = asyncio.create_task(listen())
    await asyncio.sleep(0)
    began.set()
    finished.wait()
    for _ in range(steps):
        await asyncio.sleep(0)
    listening.cancel()
    await asyncio.wait([listening], timeout=5)
    assert listening.cancelled()
