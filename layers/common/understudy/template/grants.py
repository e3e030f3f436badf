"""What each function's role in template.yaml allows."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from understudy.template.document import Template, document
from understudy.template.functions import function_specs

_LEADING_KEYS = ("ForAllValues:StringLike", "dynamodb:LeadingKeys")
_UNDERSTOOD = {"Sid", "Effect", "Action", "Resource", "Condition"}


@dataclass(frozen=True, order=True)
class Access:
    """One action on one resource. In a grant, the last two fields are patterns."""

    function: str
    action: str
    resource: str
    key: str = "*"
    """The partition, for the table."""

    def covers(self, need: "Access") -> bool:
        same = (self.function, self.action) == (need.function, need.action)
        return same and fnmatchcase(need.resource, self.resource) and fnmatchcase(need.key, self.key)

    @property
    def kind(self) -> str:
        return self.key.partition("#")[0]

    def __str__(self) -> str:
        return f"{self.function} {self.action} {self.resource.split(':', 5)[-1]} {self.kind}".removesuffix(" *")


@cache
def granted(provider: str = "openai") -> frozenset[Access]:
    """Every grant of the four roles, in a stack with this ModelProvider."""
    template = Template({"ModelProvider": provider})
    return frozenset(
        grant
        for function in function_specs(template).values()
        for policy in _policies(template, function.resource)
        for statement in policy["PolicyDocument"]["Statement"]
        for grant in _grants(function.name, statement)
    )


def listed(value: Any) -> list[Any]:
    """A policy may give one value in place of a list."""
    return value if isinstance(value, list) else [value]


def _policies(template: Template, function: str) -> list[dict[str, Any]]:
    role = document()["Resources"][function]["Properties"]["Role"]["Fn::GetAtt"].removesuffix(".Arn")
    attached = template.resources("AWS::IAM::Policy").values()
    own = template.resources("AWS::IAM::Role")[role]["Policies"]
    return [*own, *(policy for policy in attached if template.physical_name(role) in policy["Roles"])]


def _grants(function: str, statement: dict[str, Any]) -> list[Access]:
    conditions = {(test, key): it for test, keys in statement.get("Condition", {}).items() for key, it in keys.items()}
    keys = conditions.pop(_LEADING_KEYS, ["*"])
    if conditions or statement["Effect"] != "Allow" or not statement.keys() <= _UNDERSTOOD:
        raise NotImplementedError(f"the statement {statement.get('Sid')} of {function}'s role would be misread")
    return [
        Access(function, action, resource, key)
        for action in listed(statement["Action"])
        for resource in listed(statement["Resource"])
        for key in keys
    ]
