"""A constructor of its own, `on_enter`, `on_exit` and a tool."""

import logging

from livekit.agents import Agent, function_tool, get_job_context

logger = logging.getLogger("museum")


class Guide(Agent):
    def __init__(self, galleries: dict[str, str]) -> None:
        super().__init__(instructions="You are a museum's guide. Keep your answers short.")
        self.galleries = galleries

    async def on_enter(self) -> None:
        job = get_job_context(required=False)
        logger.warning("A visitor came in by %s.", f"the room {job.room.name}" if job else "no room")
        await self.session.generate_reply(instructions="Welcome the visitor.")

    async def on_exit(self) -> None:
        logger.warning("The visitor has left.")

    @function_tool
    async def find_gallery(self, subject: str) -> str:
        """Find where the museum shows something.

        Args:
            subject: One word, in lower case.
        """
        return self.galleries.get(subject, "We have nothing on that.")
