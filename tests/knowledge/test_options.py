import asyncio
import json
import socket
import subprocess
import sys
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from hostline.knowledge import stores
from hostline.support.errors import HostlineError
from tests.loopback import Fault, OpenAI, scripted


@pytest.fixture
async def openai():
    async with OpenAI(scripted([])) as server:
        server.settings = {
            "knowledge_embeddings": "openai:text-embedding-3-large",
            "openai_api_key": server.api_key,
            "openai_base_url": server.url,
        }
        yield server


async def test_openai_embeds_each_passage_once_and_never_mixes_with_local_vectors(open_knowledge, openai):
    await asyncio.to_thread(open_knowledge().refresh)
    for _ in range(2):
        hit = await asyncio.to_thread(open_knowledge(**openai.settings).answer, "is there parking")
        assert hit.body == "There is a garage next door."
    assert [len(request["input"]) for request in openai.requests] == [3, 2, 2]
    assert {request["model"] for request in openai.requests} == {"text-embedding-3-large"}


@pytest.mark.parametrize("fault", [Fault.UNAUTHORIZED, Fault.MALFORMED])
async def test_an_openai_outage_is_explained_without_the_key_and_passes(open_knowledge, openai, fault, caplog):
    knowledge = open_knowledge(**openai.settings)
    openai.fail(fault, times=None)
    with pytest.raises(HostlineError, match="OPENAI_API_KEY") as raised:
        await asyncio.to_thread(knowledge.answer, "is there parking")
    assert openai.api_key not in str(raised.value) + caplog.text
    openai.recover()
    await asyncio.to_thread(knowledge.refresh)
    assert await asyncio.to_thread(knowledge.answer, "is there parking")


@pytest.mark.parametrize(("name", "remedy"), [("openai", "Set OPENAI_API_KEY"), ("opneai", "Use local, openai")])
def test_embeddings_that_cannot_work_are_refused_at_once(open_knowledge, name, remedy):
    with pytest.raises(HostlineError, match=remedy):
        open_knowledge(knowledge_embeddings=name)


@pytest.fixture
def chroma(tmp_path, monkeypatch):
    monkeypatch.setenv("ANONYMIZED_TELEMETRY", "False")
    pytest.importorskip("chromadb")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("chroma"), "run", "--path", tmp_path / "chroma", "--host", "127.0.0.1"]
    with subprocess.Popen([*command, "--port", str(port)], stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 60
            while not _listening(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.1)
            server.url = f"http://127.0.0.1:{port}"
            yield server
        finally:
            server.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.slow
def test_chroma_ranks_like_the_embedded_index_follows_edits_and_explains_an_outage(open_knowledge, folder, chroma):
    import chromadb

    (folder.parent / ".env").write_text("HOSTLINE_LOG_LEVEL=info\n")  # Chroma's client reads this file too.
    knowledge = open_knowledge(chroma_url=chroma.url)
    knowledge.refresh()
    hits, expected = (each.search("are pets allowed", 3) for each in (knowledge, open_knowledge()))
    assert [hit.text for hit in hits] == [hit.text for hit in expected]
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected], abs=0.001)

    (folder / "faq.csv").write_text("question,answer\nIs there parking?,Valet only.\n")
    knowledge.refresh()
    assert knowledge.answer("can I park").body == "Valet only."
    client = chromadb.HttpClient(chroma.url, settings=chromadb.Settings(anonymized_telemetry=False))
    (collection,) = client.list_collections()
    assert collection.get()["documents"] == ["Is there parking?\nValet only."]

    chroma.kill()
    chroma.wait()
    with pytest.raises(HostlineError, match="HOSTLINE_CHROMA_URL"):
        knowledge.answer("can I park")


def test_the_optional_and_slow_libraries_load_only_when_used():
    code = "import sys, hostline.resources; print({'chromadb', 'openai', 'pypdf', 'bs4', 'livekit'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.fixture
def stalling_chroma(monkeypatch):
    """Answers as an empty Chroma does, until a request's path has `stalls_at` in it."""
    pytest.importorskip("chromadb")
    released = threading.Event()
    collection = {"id": str(uuid.uuid4()), "name": "any", "configuration_json": {}, "tenant": "t", "database": "d"}
    replies = {"collections": collection, "get": {"ids": []}, "pre-flight-checks": {"max_batch_size": 1000}}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if server.stalls_at in self.path:
                released.wait()
                return
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(replies.get(self.path.rpartition("/")[2], {})).encode())

        do_GET = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server
        released.set()
        server.shutdown()


def test_a_chroma_that_never_answers_does_not_hold_up_the_start(open_knowledge, stalling_chroma, monkeypatch, caplog):
    monkeypatch.setattr(stores, "CHROMA_BUILD_TIMEOUT_S", 0.2)
    stalling_chroma.stalls_at = "/"
    open_knowledge(chroma_url=stalling_chroma.url).warm_up()
    assert "Chroma did not answer (ReadTimeout)" in caplog.text


def test_a_chroma_that_stalls_later_fails_the_search(open_knowledge, stalling_chroma, monkeypatch):
    monkeypatch.setattr(stores, "CHROMA_SEARCH_TIMEOUT_S", 0.2)
    stalling_chroma.stalls_at = "/query"
    knowledge = open_knowledge(chroma_url=stalling_chroma.url)
    knowledge.refresh()
    with pytest.raises(HostlineError, match="ReadTimeout"):
        knowledge.answer("can I park")
