"""LiveKit's server API (Twirp) on loopback. It carries no media."""

from aiohttp import web
from aiohttp.test_utils import TestServer
from livekit import api

KEY, SECRET = "test", "a-secret-of-at-least-thirty-two-characters"


class LiveKitApi:
    """`replies` has, by method, a protobuf message or a Twirp error as a dict. Other methods reply with nothing."""

    def __init__(self):
        self.replies, self.called = {}, []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/twirp/{service}/{method}", self._answer)
        self._server = TestServer(app, host="127.0.0.1")
        await self._server.start_server()
        self.url = f"http://127.0.0.1:{self._server.port}"
        self.client = api.LiveKitAPI(self.url, KEY, SECRET)
        return self

    async def __aexit__(self, *_):
        await self.client.aclose()
        await self._server.close()

    async def _answer(self, request):
        self.called.append(method := request.match_info["method"])
        if isinstance(reply := self.replies.get(method), dict):
            return web.json_response(reply, status=429 if reply["code"] == "resource_exhausted" else 408)
        return web.Response(body=reply.SerializeToString() if reply else b"", content_type="application/protobuf")
