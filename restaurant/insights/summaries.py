"""Reduces each call that has ended to one narrow row, so that a year of them can be added up at once."""

import datetime as dt
from collections.abc import Mapping
from typing import Any
from uuid import uuid4

import numpy as np
from sqlalchemy import Connection, delete, func, insert, select

from hostline.language.catalogue import wordings
from hostline.resources import Resources
from hostline.store.sessions import with_turns
from hostline.store.tables import sessions
from hostline.support.clock import wall_time
from hostline.support.errors import HostlineError
from restaurant.dialogue.english import Lines
from restaurant.house import REHEARSAL, House
from restaurant.tables import call_summaries, metadata, unanswered_questions

AT_A_TIME = 100
# Sessions are not committed in the order of their times.
OVERLAP = dt.timedelta(minutes=5)
SAME_MEANING = 0.62
MOST_TOPICS = 200
OUTCOMES = ("booked", "ordered", "changed", "cancelled", "waitlisted", "late", "message")
MISSES = (Lines.didnt_get_that, "having trouble understanding", "Sorry, would you like to")


def summarise_calls(houses: Mapping[str, House], resources: Resources) -> None:
    """Blocks. Calls from before this table existed are caught up with, a few at a time."""
    database, done = resources.database, call_summaries.c
    due = select(sessions).where(sessions.c.status != "active").order_by(sessions.c.updated_at).limit(AT_A_TIME)
    due = due.where(~select(done.session_id).where(done.session_id == sessions.c.id).exists())
    with database.read() as connection:
        if latest := connection.scalar(select(func.max(done.ended_at))):
            due = due.where(sessions.c.updated_at >= latest - OVERLAP)
        calls = [with_turns(connection, row) for row in connection.execute(due).mappings().all()]
    for call in calls:
        house = houses.get(call.columns["venue"])
        summary = _summary(call.columns, call.turns, house)
        asked = call.columns["snapshot"].get("userdata", {}).get("dialogue", {}).get("no_answers", [])
        topics = _topics(house, asked, resources) if house and summary["venue"] and asked else {}
        with database.write(lock="call_summaries") as connection:
            if connection.execute(due.where(sessions.c.id == summary["session_id"])).first() is None:
                continue  # Another process has done it, or it has been erased.
            connection.execute(insert(call_summaries), summary)
            shared = {name: summary[name] for name in ("session_id", "venue", "org", "day")}
            for question, topic in topics.items():
                connection.execute(insert(unanswered_questions), shared | {"question": question, "topic": topic})
            if call.columns["config"].get("rehearsal"):
                _forget_rehearsal(connection, summary["session_id"])


def _summary(call: Mapping[Any, Any], turns: list[Any], house: House | None) -> dict[str, Any]:
    snapshot = call["snapshot"]
    state, totals = snapshot.get("state", {}), snapshot.get("totals", {})
    receipts = state["receipts"] if "receipts" in state else _as_receipts(state)
    began, is_open = call["created_at"], True
    if house:
        now = house.book.now()
        began = (began + (now - wall_time())).astimezone(now.tzinfo)  # The venue's clock may be a demo's.
        is_open = house.venue.hours.is_open(began)
    has_spoken = any(turn["role"] == "user" for turn in turns)
    otherwise = "transferred" if call["end_reason"] == "transferred" else "enquiry" if has_spoken else "silent"
    trouble, trouble_turn = _trouble(call, turns)
    made = {kind: [each["fields"] for each in receipts if each["outcome"] == kind] for kind in OUTCOMES}
    return {
        "session_id": call["id"],
        "venue": None if call["config"].get("rehearsal") else call["venue"],
        "org": call["org"] or None,
        "ended_at": call["updated_at"],
        "day": began.date(),
        "hour": began.hour,
        "after_hours": int(not is_open),
        "outcome": next((kind for kind in OUTCOMES if made[kind]), "unfinished" if _is_unfinished(call) else otherwise),
        "guests": sum(fields["party_size"] for fields in made["booked"]),
        "order_cents": sum(fields["total_cents"] for fields in made["ordered"]),
        "wait_ms": round(totals["total_ms"] / totals["total_count"]) if totals.get("total_count") else None,
        "cost": snapshot.get("cost", {}).get("total"),
        "trouble": trouble,
        "trouble_turn": trouble_turn,
    }


def _as_receipts(state: Mapping[str, Any]) -> list[dict[str, Any]]:
    """An earlier release kept none, and its calls cannot tell a booking from a look-up."""
    kinds = {"reservation": "booked", "order": "ordered"}
    return [
        {"outcome": kind, "fields": state[key]} for key, kind in kinds.items() if (state.get(key) or {}).get("code")
    ]


def _is_unfinished(call: Mapping[Any, Any]) -> bool:
    tasks = call["snapshot"].get("userdata", {}).get("dialogue", {}).get("tasks", [])
    return any(task["type"] in ("table", "takeout") for task in tasks) and call["end_reason"] != "transferred"


def _trouble(call: Mapping[Any, Any], turns: list[Any]) -> tuple[str | None, int | None]:
    """What went badly, and the index of the turn at which to start reading."""
    last = max(len(turns) - 1, 0)
    signs = wordings(*MISSES)
    misses = [at for at, turn in enumerate(turns) if turn["role"] == "agent" and any(m in turn["text"] for m in signs)]
    errors = [at for at, turn in enumerate(turns) if any(tool["error"] for tool in turn.get("tool_calls", ()))]
    if call["status"] == "failed" or errors:
        return "failed", errors[0] if errors else last
    if len(misses) > 1:
        return "misunderstood", max(misses[0] - 1, 0)
    return ("unfinished", max(misses[0] - 1, 0) if misses else last) if _is_unfinished(call) else (None, None)


def _topics(house: House, questions: list[str], resources: Resources) -> dict[str, str]:
    """Each question's topic: that of the nearest in meaning among those still open, or else a new one."""
    row = unanswered_questions.c
    firsts = select(func.min(row.position)).filter_by(venue=house.venue.id).group_by(row.topic)
    query = select(row.question, row.topic).where(row.position.in_(firsts)).order_by(row.position.desc())
    with resources.database.read() as connection:
        known = dict(connection.execute(query.limit(MOST_TOPICS)).tuples().all())
    for question in (question for question in questions if question not in known):
        try:
            nearness = house.knowledge.nearness(question, [*known]) if known else np.zeros(1)
        except HostlineError:
            nearness = np.zeros(1)
        known[question] = [*known.values()][nearness.argmax()] if nearness.max() >= SAME_MEANING else uuid4().hex
    return {question: known[question] for question in questions}


def _forget_rehearsal(connection: Connection, session_id: str) -> None:
    for table in metadata.tables.values():
        connection.execute(delete(table).where(table.c.venue == REHEARSAL + session_id))
