"""Writes an app's records as CSV for a spreadsheet, or as JSON."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self, TextIO

from pydantic import BaseModel

# A spreadsheet runs a cell that starts with one of these. One set to split on semicolons also starts a cell there.
FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])""")
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


@dataclass(frozen=True)
class Export:
    """One kind of record that `export` can write."""

    model: type[BaseModel]
    records: Callable[[Any], Iterable[BaseModel]]
    """Given the app's services."""
    cells: Mapping[str, Callable[[Any], str]] = field(default_factory=dict)
    """For fields that would otherwise be JSON in a CSV: given the record, what to write."""

    def of_venue(self, venue: str | None) -> Self:
        """Only the records whose `venue` is this one."""

        def records(services: Any) -> Iterable[BaseModel]:
            return (record for record in self.records(services) if getattr(record, "venue", None) == venue)

        return replace(self, records=records)

    def write_json(self, services: Any, out: TextIO) -> None:
        json.dump([record.model_dump(mode="json") for record in self.records(services)], out, indent=2)
        out.write("\n")

    def write_csv(self, services: Any, out: TextIO) -> None:
        writer = csv.DictWriter(out, list(self.model.model_fields))
        writer.writeheader()
        for record in self.records(services):
            values = record.model_dump(mode="json") | {name: show(record) for name, show in self.cells.items()}
            writer.writerow({name: _cell(value) for name, value in values.items()})


def _cell(value: object) -> object:
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        value = " | ".join(value)
    elif isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return FORMULA_START.sub(r"\1'", CONTROLS.sub(" ", value)) if isinstance(value, str) else value
