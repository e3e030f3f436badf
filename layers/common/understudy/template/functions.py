"""The four functions as template.yaml describes them, for running their handlers outside Lambda."""

import importlib.util
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from understudy.clock import Deadline
from understudy.template.document import Template, stack_folder
from understudy.webhook.gate import SECRET_HEADER
from understudy.wiring import Edges, Invocation

Handler = Callable[[dict[str, Any], Invocation], Any]
SCHEDULE_EVENT = {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}


@dataclass(frozen=True)
class FunctionSpec:
    name: str
    """Of its folder in functions/, and of its queue."""
    resource: str
    """Its logical name in the template."""
    timeout: int
    batch_size: int | None
    """None if no queue feeds it."""

    def load(self, edges: Edges) -> Handler:
        """A new copy of the handler, wired to these edges."""
        path = stack_folder() / "functions" / self.name / "handler.py"
        spec: Any = importlib.util.spec_from_file_location(f"{self.name}_handler", path)
        module: Any = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.edges = edges
        handler: Handler = module.handler
        return handler


@dataclass(frozen=True)
class TimedInvocation:
    """What a handler needs of Lambda's context."""

    deadline: Deadline

    def get_remaining_time_in_millis(self) -> int:
        return int(self.deadline.remaining * 1000)


def function_specs(template: Template) -> dict[str, FunctionSpec]:
    specs = []
    for resource, properties in template.resources("AWS::Serverless::Function").items():
        sizes = (event["Properties"]["BatchSize"] for event in properties["Events"].values() if event["Type"] == "SQS")
        name = properties["CodeUri"].removeprefix("functions/")
        specs.append(FunctionSpec(name, resource, properties["Timeout"], next(sizes, None)))
    return {spec.name: spec for spec in specs}


def webhook_event(update: object, secret: str) -> dict[str, Any]:
    """An update as the HTTP API would deliver it."""
    return {
        "version": "2.0",
        "routeKey": "POST /webhook",
        "rawPath": "/webhook",
        "headers": {"content-type": "application/json", SECRET_HEADER: secret},
        "requestContext": {"http": {"method": "POST", "path": "/webhook"}},
        "body": json.dumps(update),
        "isBase64Encoded": False,
    }
