"""What the language model servers share: tokens, the prompt cache, and paced server-sent events."""

import json
from dataclasses import dataclass

from tests.loopback.faults import GARBAGE, HALFWAY, UNANSWERED, Fault
from tests.loopback.server import Server, now, share, sleep_until, streaming

TOKEN_CHARS = 4
CACHE_BLOCK_CHARS = 16 * TOKEN_CHARS


class BadRequest(Exception):
    status = 400


class UnknownModel(BadRequest):
    status = 404


@dataclass(frozen=True)
class Event:
    data: dict | str
    name: str | None = None
    is_token: bool = False

    def encode(self):
        data = self.data if isinstance(self.data, str) else json.dumps(self.data)
        heading = f"event: {self.name}\n" if self.name else ""
        return f"{heading}data: {data}\n\n".encode()


class PromptCache:
    """Finds the longest prefix shared with any earlier prompt, in whole blocks."""

    def __init__(self):
        self._prefixes = set()

    def read_and_write(self, prompt):
        prefix, hits = 0, 0
        for end in range(CACHE_BLOCK_CHARS, len(prompt) + 1, CACHE_BLOCK_CHARS):
            prefix = hash((prefix, prompt[end - CACHE_BLOCK_CHARS : end]))
            hits += prefix in self._prefixes
            self._prefixes.add(prefix)
        return hits * CACHE_BLOCK_CHARS // TOKEN_CHARS


class ModelServer(Server):
    garbage = Event(GARBAGE)

    def __init__(self, respond, first_token_s=0.35, tokens_per_s=80):
        super().__init__()
        self.respond = respond
        self.first_token_s = first_token_s
        self.tokens_per_s = tokens_per_s
        self.uncached_token_s = 0.0
        """How much later the first token is for each of the prompt's that was not in the cache."""
        self.cache = PromptCache()
        self.models = None
        """Set it to serve only these models, each with its shutdown date or None. Otherwise any name will do."""

    def check_model(self, name):
        if self.models is not None and name not in self.models:
            raise UnknownModel(f"The model `{name}` does not exist or you do not have access to it.")

    def read(self, body):
        """The neutral request, or `BadRequest` where the vendor would answer 400."""
        raise NotImplementedError

    def prompt_usage(self, body):
        """The prompt's cost, under the lease's names."""
        raise NotImplementedError

    def events(self, body, parts, usage):
        raise NotImplementedError

    async def complete(self, request):
        first_token_at = now() + self.first_token_s
        try:
            body = await request.json()
            self.requests.append(body)
            if not body.get("stream"):
                raise BadRequest("The loopback server only streams.")
            self.check_model(body["model"])
            chat = self.read(body)
        except BadRequest as error:
            return self.error_response(error.status, str(error))
        except (KeyError, TypeError, ValueError) as error:
            return self.error_response(400, f"Invalid request body: {error!r}")
        outage = self.schedule.for_work()
        if outage.status:
            return self.refusal(outage)

        # The prompt is owed from here on, however soon the client leaves.
        usage = self.prompt_usage(body)
        self.lease.update(usage, requests=1)
        first_token_at += self.uncached_token_s * (usage.get("input_tokens", 0) - usage.get("cached_tokens", 0))
        events = [self.garbage]
        if outage.fault not in UNANSWERED:
            answer = await self.call(self.respond, chat)
            events = list(self.events(body, answer if isinstance(answer, list) else [answer], usage))
        async with streaming(request, "text/event-stream", outage.fault) as response:
            await sleep_until(first_token_at)
            due = now()
            for event in _surviving(events, outage.fault):
                if event.is_token:
                    await sleep_until(due)
                    due += 1 / self.tokens_per_s
                    self.lease["output_tokens"] += 1
                await response.write(event.encode())
        return response


def _surviving(events, fault: Fault | None):
    """Halve by tokens, since the events around them would outweigh a short answer."""
    if fault not in HALFWAY:
        return events
    kept = share([index for index, event in enumerate(events) if event.is_token], fault)
    return events[: kept[-1] + 1 if kept else 1]


def tokens(text):
    return [text[start : start + TOKEN_CHARS] for start in range(0, len(text or ""), TOKEN_CHARS)]


def count_tokens(text):
    return -(-len(text) // TOKEN_CHARS)
