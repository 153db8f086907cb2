"""The table of calls, from which both their routes and their OpenAPI description are made."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, NamedTuple, get_type_hints

import msgspec

from pipeline.web import calls, messages
from pipeline.web.guard import MOST_BODY_BYTES, OPEN_PATHS
from pipeline.web.service import Call

PROBLEMS = {
    400: "The body is not JSON.",
    401: "The server has a token, and it was not sent.",
    403: "The Host or the Origin is foreign.",
    404: "There is no such article, or no pass has read it yet.",
    409: "The ruling contradicts another, or cannot apply.",
    413: f"The body is over {MOST_BODY_BYTES >> 20} MiB, or the text is too long.",
    422: "The value that `field` names will not do.",
    503: "MySQL is down, or there are no results yet.",
}
PARAMETERS = {
    "id": ("path", {"type": "string"}, "An id, or TABLE:ID where there are several tables."),
    "after": ("query", {"type": "integer", "minimum": 0, "default": 0}, "The last version seen."),
    "limit": ("query", {"type": "integer", "minimum": 1, "maximum": calls.MOST_CHANGES}, "The most rows to give."),
    "max_age": ("query", {"type": "string"}, "How long a change may wait for a pass, such as 10m."),
}


class Operation(NamedTuple):
    method: str
    path: str
    handler: Callable[[Call], Any]
    problems: tuple[int, ...] = ()
    body: type | None = None
    parameters: tuple[str, ...] = ()
    media_type: str = "application/json"


OPERATIONS = [
    Operation("POST", "/api/check", calls.check, (400, 413, 422, 503), messages.CheckRequest),
    Operation("GET", "/api/articles/{id:path}", calls.article, (404, 503), parameters=("id",)),
    Operation("GET", "/api/changes", calls.changes, (422, 503), parameters=("after", "limit")),
    Operation("POST", "/api/marks", calls.mark, (400, 404, 409, 413, 422, 503), messages.MarkRequest),
    Operation("GET", "/healthz", calls.health, (422,), parameters=("max_age",)),
    Operation("GET", "/metrics", calls.metrics, media_type="text/plain"),
    Operation("GET", "/openapi.json", calls.description),
]


def describe() -> dict[str, Any]:
    shapes = [
        shape for shape in vars(messages).values() if isinstance(shape, type) and shape.__module__ == messages.__name__
    ]
    references, schemas = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    known = dict(zip(shapes, references, strict=True))
    schemas["Changes"]["properties"]["changes"]["items"] = {
        "anyOf": [known[messages.ChangedRow], known[messages.Deletion]]
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "gather-dedup", "version": version("gather-dedup")},
        "paths": {
            operation.path.replace(":path", ""): {operation.method.lower(): _describe(operation, known)}
            for operation in OPERATIONS
        },
        "components": {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
        "security": [{"token": []}, {}],
    }


def _describe(operation: Operation, known: dict[type, Any]) -> dict[str, Any]:
    def content(shape: type, media_type: str = "application/json") -> dict[str, Any]:
        return {"content": {media_type: {"schema": known.get(shape, {})}}}

    answer = content(get_type_hints(operation.handler)["return"], operation.media_type)
    responses = {"200": {"description": "The answer.", **answer}}
    for status in sorted([*operation.problems, 403, *([] if operation.path in OPEN_PATHS else [401])]):
        responses[str(status)] = {"description": PROBLEMS[status], **content(messages.Problem)}
    if operation.handler is calls.health:
        responses["503"] = {"description": "`health` says what is wrong.", **answer}
    return {
        "operationId": operation.handler.__name__,
        "summary": operation.handler.__doc__,
        "parameters": [
            {"name": name, "in": place, "required": place == "path", "schema": schema, "description": meaning}
            for name, (place, schema, meaning) in PARAMETERS.items()
            if name in operation.parameters
        ],
        **({"requestBody": {"required": True, **content(operation.body)}} if operation.body else {}),
        "responses": responses,
    }
