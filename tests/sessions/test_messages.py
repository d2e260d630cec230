"""What an app with no venue gets from the runtime: messages, documents and the call log."""

import asyncio
import json
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from hostline import App, HostlineError, Owner, SessionConfig, SessionManager, Settings, load_app
from hostline.backup.saving import back_up
from hostline.store import Database, Migrations
from hostline.store.messages import Messages
from hostline.store.migrate import RUNTIME_MIGRATIONS
from hostline.store.tables import caller_messages, outbox
from hostline.support.clock import wall_time
from tests.loopback import OpenAI
from tests.loopback.brains import scripted
from tests.loopback.chat import Call
from tests.store.test_backup import hostline
from tests.support import api_client, converse, token_for
from tests.toolkit.support import until
from tests.vendors import settings_for

APP = App(messages=True)
PHONE = "+14155550132"


async def leave(session, text="The gate is stuck", answer="yes"):
    return await converse(session, "can I leave a message", text, "Ana Ruiz", "415 555 0132", answer)


def texts(manager):
    return [message.text for message in Messages(manager.runtime.database).all()]


async def test_staff_read_and_mark_a_message_and_read_its_call(engine, open_manager):
    manager = await open_manager(APP)
    await leave(session := await manager.create())
    async with api_client(manager) as api:
        [message] = (await api.get("/v1/messages?status=new")).json()["items"]
        assert (message["name"], message["phone"], message["text"]) == ("Ana Ruiz", PHONE, "The gate is stuck")
        assert (await api.patch(f"/v1/messages/{message['id']}", json={"status": "done"})).json()["status"] == "done"
        assert (await api.get("/v1/messages?status=new")).json()["items"] == []
        assert (await api.patch("/v1/messages/other", json={"status": "done"})).status_code == 404

        assert [call["id"] for call in (await api.get("/v1/call-log")).json()["items"]] == [session.id]
        assert "The gate is stuck" in (await api.get(f"/v1/call-log/{message['session_id']}")).text
        assert (await api.get("/v1/call-log?venue=sample")).status_code == 422
        user = await token_for(api, org="acme", user="ana")
        assert {(await api.get(path, headers=user)).status_code for path in ("/v1/messages", "/v1/call-log")} == {403}


async def test_staff_do_not_see_what_another_orgs_user_left(open_manager):
    manager = await open_manager(APP)
    await leave(await manager.create(owner=Owner("acme", "ana")))
    async with api_client(manager) as api:
        for org, count in (("acme", 1), ("rival", 0)):
            staff = await token_for(api, org=org, user="sam", role="staff")
            for path in ("/v1/messages", "/v1/call-log"):
                assert len((await api.get(path, headers=staff)).json()["items"]) == count


async def test_a_call_leaves_three_at_most_and_a_repeat_is_stored_once(open_manager):
    manager = await open_manager(APP)
    session = await manager.create()
    for text in ("The gate is stuck", "The gate is stuck", "The lamp is out", "The roof leaks"):
        assert "passed that on" in (await leave(session, text)).reply
    assert "can't take any more" in (await leave(session, "The door creaks")).reply
    assert texts(manager) == ["The gate is stuck", "The lamp is out", "The roof leaks"]


async def test_nothing_is_stored_after_a_no_or_in_a_rehearsal(open_manager):
    manager = await open_manager(APP)
    assert "won't pass that on" in (await leave(await manager.create(), answer="no")).reply
    await leave(await manager.create(SessionConfig(rehearsal=True)))
    assert texts(manager) == []


async def test_a_long_message_is_asked_for_again_and_a_known_number_is_not_asked_for(open_manager):
    manager = await open_manager(APP)
    session = await manager.create(SessionConfig(calling_number=PHONE))
    result = await converse(session, "can I leave a message", "The gate is stuck. " * 40, "Ana Ruiz")
    assert result.session.awaiting == "message"
    assert "zero one three two" in (await session.send_text("The gate is stuck")).reply


async def test_a_model_cannot_send_a_message_that_was_not_heard_and_agreed_to(open_manager):
    take = Call("take_message", {"message": "One\0", "name": "Ana", "phone": "415 555 0132"})
    send = Call("send_message", {})
    answers = [send, [take, send], [Call("take_message", {"message": "Two\0"}), send], send]
    async with OpenAI(scripted(answers)) as openai:
        manager = await open_manager(APP, **settings_for(openai=openai), llm="openai", patience_s=60, shortcuts=False)
        await converse(session := await manager.create(), "yes", "yes", "yes")
        assert texts(manager) == []
        await session.send_text("yes")
    assert texts(manager) == ["Two"]


async def test_erasing_a_guest_takes_their_message_its_call_and_its_webhook(engine):
    settings = Settings.load().model_copy(update={"webhook_url": "http://127.0.0.1:8639/never-sent"})
    async with SessionManager(APP, settings, send_webhooks=False) as manager:
        await leave(await manager.create())
        Messages(manager.runtime.database).leave("gone", name="Sam", phone="+14155550177", text="Hello")

        def webhooks():
            with manager.runtime.database.read() as connection:
                return connection.scalars(select(outbox.c.body).filter_by(type="message_created")).all()

        assert [json.loads(body)["data"]["phone"] for body in webhooks()] == [PHONE]
        counts = (await manager.erase_guest(PHONE)).counts
        assert (counts["messages"], counts["calls"], texts(manager), webhooks()) == (1, 1, ["Hello"], [])


async def test_retention_takes_only_what_was_done_long_ago(open_manager):
    first = await open_manager(APP)
    long_ago, database = wall_time() - timedelta(days=9), first.runtime.database
    for text, done_at in {"old": long_ago, "recent": wall_time(), "new": None}.items():
        Messages(database).leave("call", name="Ana", phone=PHONE, text=text)
        with database.write() as connection:
            connection.execute(
                update(caller_messages).filter_by(text=text).values(created_at=long_ago, done_at=done_at)
            )
    await open_manager(APP, record_retention_days=7, now=None)
    await until(lambda: texts(first) == ["recent", "new"])


def test_an_earlier_database_gains_messages_which_are_backed_up_and_exported(tmp_path):
    settings = Settings.load()
    settings.data_dir.mkdir()
    (earlier := tmp_path / "earlier").mkdir()
    for revision in RUNTIME_MIGRATIONS.folder.glob("000[1-7]_*.py"):
        shutil.copy(revision, earlier)
    database = Database.from_settings(settings)
    Migrations("hostline", earlier).upgrade(database)
    database.close()

    async def call():
        async with SessionManager(APP) as manager:
            await leave(await manager.create(), "=1+1 is what the sign says")

    asyncio.run(call())
    back_up(settings, tmp_path / "backup.zip")
    shutil.rmtree(settings.data_dir)
    assert "Restored" in hostline("restore", "backup.zip")
    (tmp_path / "desk.py").write_text("from hostline import App\napp = App(messages=True)")
    assert f"Ana Ruiz,'{PHONE},'=1+1 is what the sign says" in hostline("--app", "desk.py", "export", "messages")


async def test_documents_answer_and_can_be_searched(open_manager, tmp_path):
    (folder := tmp_path / "documents").mkdir()
    (folder / "faq.md").write_text("## Is there parking?\n\nPark behind the mill")
    manager = await open_manager(App(documents=folder))
    assert (await manager.run("Do you have parking?")).output.startswith("Park behind the mill. ")
    async with api_client(manager) as api:
        assert [hit["source"] for hit in (await api.get("/v1/knowledge/search?q=parking")).json()["items"]] == [
            "faq.md"
        ]
        assert (await api.get("/v1/messages")).status_code == 404


def test_a_mistake_in_the_options_is_named(tmp_path):
    with pytest.raises(HostlineError, match=r"There is no folder .*nowhere"):
        SessionManager(App(documents=tmp_path / "nowhere"))
    with pytest.raises(HostlineError, match="messages of its own"):
        SessionManager(replace(load_app(), messages=True))
