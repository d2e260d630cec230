import pytest

from tests.livekit_agents.plays import ANSWERS, model_for
from tests.loopback import OpenAI
from tests.vendors import settings_for


@pytest.fixture
def answers():
    return dict(ANSWERS)


@pytest.fixture
async def model(answers):
    async with OpenAI(model_for(answers)) as model:
        yield model


@pytest.fixture
def begin(open_manager, model):
    """A typed conversation with an app, already greeted."""

    async def begin(app, config=None, **settings):
        manager = await open_manager(app, **settings_for(openai=model), **settings)
        session = await manager.create(config)
        await session.start()
        return session

    return begin
