"""Twilio's Messages resource, as its documentation describes it."""

import base64
import hmac
from email.utils import format_datetime

from aiohttp import BasicAuth, web

from hostline.support.clock import wall_time
from tests.loopback.server import Server

ACCOUNT = "AC" + "0" * 32
LONGEST_BODY = 1600


class Twilio(Server):
    def __init__(self):
        super().__init__()
        self.messages, self.stopped = [], set()

    @property
    def settings(self):
        return {"twilio_account_sid": ACCOUNT, "twilio_auth_token": self.api_key, "twilio_base_url": self.url}

    @property
    def bodies(self):
        return [message["body"] for message in self.messages]

    def signature(self, url, fields):
        signed = url + "".join(name + value for name, value in sorted(fields.items()))
        return base64.b64encode(hmac.digest(self.api_key.encode(), signed.encode(), "sha1")).decode()

    def routes(self):
        path = f"/2010-04-01/Accounts/{ACCOUNT}/Messages.json"
        return [web.post(path, self._create), web.get(path, self._list)]

    def presented_key(self, request):
        auth = BasicAuth.decode(request.headers["Authorization"])
        return auth.login == ACCOUNT and auth.password

    def error_response(self, status, message, code=None):
        code = code or {401: 20003, 429: 20429}.get(status, 20500)
        return web.json_response({"code": code, "message": message, "status": status}, status=status)

    async def _create(self, request):
        form, outage = await request.post(), self.schedule.for_work()
        self.requests.append(dict(form))
        if outage.status:
            return self.refusal(outage)
        if form["To"] in self.stopped:
            return self.error_response(400, "Attempt to send to unsubscribed recipient", 21610)
        if len(form["Body"]) > LONGEST_BODY:
            return self.error_response(400, "The concatenated message body exceeds the limit", 21617)
        message = {name.lower(): value for name, value in form.items()}
        self.messages.append(message | {"status": "queued", "date_created": format_datetime(wall_time())})
        if outage.fault:  # It was taken, and the answer is lost.
            request.transport.abort()
        return web.json_response(self.messages[-1], status=201)

    async def _list(self, request):
        wanted = (request.query["From"], request.query["To"])
        return web.json_response({"messages": [m for m in reversed(self.messages) if (m["from"], m["to"]) == wanted]})
