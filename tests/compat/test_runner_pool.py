import asyncio
import threading

from livekit.agents import AgentServer, JobExecutorType

from hostline.compat.rooms import stop_starting_runners
from tests.serving import until


async def test_it_waits_for_a_runner_that_is_starting_and_asks_for_no_more():
    loading, may_finish = threading.Event(), threading.Event()

    def set_up(_runner):
        loading.set()
        may_finish.wait()

    async def answer(_job):
        raise AssertionError

    options = {"job_executor_type": JobExecutorType.THREAD, "num_idle_processes": 1, "load_fnc": lambda: 0}
    server = AgentServer(setup_fnc=set_up, host="127.0.0.1", port=0, **options)
    server.rtc_session(answer)
    await stop_starting_runners(server)
    running = asyncio.create_task(server.run(unregistered=True))
    try:
        await until(loading.is_set)
        assert server._proc_pool._default_num_idle_processes == 1
        stopping = asyncio.create_task(stop_starting_runners(server))
        await asyncio.sleep(0.1)
        assert not stopping.done()
    finally:
        may_finish.set()
    await stopping
    assert server._proc_pool._default_num_idle_processes == 0
    await until(lambda: getattr(server, "_close_future", None))
    await server.aclose()
    await running
