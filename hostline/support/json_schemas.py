"""Checks JSON Schemas, and arguments against them. `jsonschema` is slow to import, so it loads on first use."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

MAX_PROBLEMS = 5
MAX_PROBLEM_CHARACTERS = 300
COMPOSING = {"$ref", "allOf", "anyOf", "oneOf", "if", "unevaluatedProperties"}


def check_schema(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns the schema in the form that every model accepts, or raises a `ValueError` that says what is wrong."""
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    if not _is_json(schema) or not isinstance(schema.get("$schema", ""), str):
        raise ValueError("a schema holds only JSON values, so put dates in quotes")
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"not a JSON Schema at {error.json_path}: {error.message}") from None
    if schema.get("type", "object") != "object":
        raise ValueError('its type must be "object", with a property for each argument')
    resolver = Registry[Any]().resolver_with_root(DRAFT202012.create_resource(schema))
    for reference in _references(schema):
        try:
            resolver.lookup(reference)
        except (Unresolvable, ValueError):
            raise ValueError(f"$ref {reference} is not in this schema, and nothing is fetched") from None
    return {"type": "object", "properties": {}} | schema


def closed(schema: dict[str, Any]) -> dict[str, Any]:
    """Refuses arguments that a model makes up, unless the schema has its own say on them."""
    return schema if COMPOSING & schema.keys() else {"additionalProperties": False} | schema


class ArgumentChecker:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        from jsonschema import Draft202012Validator, validators
        from referencing import Registry

        self.required: list[str] = list(schema.get("required", ()))
        self.schema = {key: value for key, value in schema.items() if key != "required"}
        """With every argument optional, so that a model is never forced to invent one: the caller is asked."""
        dialect = validators.validator_for(self.schema, Draft202012Validator)
        # The default registry would fetch a `$ref` from the network.
        self._validator = dialect(self.schema, registry=Registry(), format_checker=dialect.FORMAT_CHECKER)

    def given(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Models send null for "not given". It stays only where the schema allows it."""
        refused = {error.path[0] for error in self._validator.iter_errors(arguments) if error.path}
        return {name: value for name, value in arguments.items() if value is not None or name not in refused}

    def problems(self, arguments: Mapping[str, Any]) -> list[str]:
        if not _is_json(arguments):
            return ["they must be plain JSON, with finite numbers and valid text"]
        found = [
            f"{'.'.join(map(str, error.path))}: {error.message}".removeprefix(": ")
            for error in self._validator.iter_errors(arguments)
        ]
        return [_shortened(problem) for problem in found[:MAX_PROBLEMS]]


def _shortened(problem: str) -> str:
    """A message quotes the value first and gives the rule last, so the middle goes."""
    half = MAX_PROBLEM_CHARACTERS // 2
    return problem if len(problem) <= MAX_PROBLEM_CHARACTERS else f"{problem[:half]}...{problem[-half:]}"


def _is_json(value: object) -> bool:
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError):
        return False
    return True


def _references(node: object) -> Iterator[str]:
    if isinstance(node, dict):
        yield from (node[key] for key in ("$ref", "$dynamicRef") if isinstance(node.get(key), str))
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _references(child)
