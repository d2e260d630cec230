"""The pool in which an `AgentServer` keeps runners waiting for calls."""

import asyncio

from livekit.agents import AgentServer, JobExecutorType


async def stop_starting_runners(server: AgentServer) -> None:
    """Returns once no runner's thread is still starting. A server that has never run has no pool."""
    if pool := getattr(server, "_proc_pool", None):
        pool._default_num_idle_processes = 0
        if pool._job_executor_type is JobExecutorType.THREAD:
            await asyncio.gather(*pool._spawn_tasks)
