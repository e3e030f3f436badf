"""Who can do what, as IAM would decide it from template.yaml."""

import re
from pathlib import Path

import pytest

from tests.stack.guarantees import roles
from tests.stack.guarantees.outside import Outside
from understudy.storage.keys import Kind, key
from understudy.template.document import Template
from understudy.template.grants import Access, granted, listed

TABLE = Template().resolve({"Fn::GetAtt": "Table.Arn"})
FUNCTIONS = ("webhook", "chat", "tick", "portrait")
LETTERS = {
    "GetItem": "G",
    "Query": "Q",
    "PutItem": "P",
    "UpdateItem": "U",
    "ConditionCheckItem": "C",
    "DeleteItem": "D",
}


def who_can(action, resource, leading_key="*"):
    needs = [Access(function, action, resource, leading_key) for function in FUNCTIONS]
    return {need.function for need in needs if any(grant.covers(need) for grant in granted("bedrock"))}


def documented_grants():
    manual = (Path(__file__).parents[3] / "docs" / "architecture.md").read_text("utf-8")
    rows = [[part.strip(" `") for part in line.split("|")[1:-1]] for line in manual.splitlines()]
    return {row[0]: row[2:] for row in rows if len(row) == 2 + len(FUNCTIONS) and row[0].isupper()}


def table_call(function, operation, **request):
    return Outside(function, "dynamodb", operation, {"TableName": TABLE.rpartition("/")[2], **request})


@pytest.mark.parametrize(
    ("kind", "writer"), [("PLUGIN", "webhook"), ("ROUTINE", "webhook"), ("OWNER", "webhook"), ("STATE", "tick")]
)
def test_only_one_role_can_write(kind, writer):
    writes = ("dynamodb:PutItem", "dynamodb:UpdateItem")
    assert {each for action in writes for each in who_can(action, TABLE, f"{kind}#1001")} == {writer}


def test_only_the_portraits_role_reaches_the_bucket_and_the_key():
    template = Template()
    assert {grant.function for grant in granted("bedrock") if grant.action.startswith(("s3:", "kms:"))} == {"portrait"}

    statements = template.resources("AWS::KMS::Key")["PortraitKey"]["KeyPolicy"]["Statement"]
    uses = re.compile(r"kms:(\*|Decrypt|Encrypt|ReEncrypt|Generate|CreateGrant|Create\*)")
    users = [each["Principal"] for each in statements if any(map(uses.match, listed(each["Action"])))]
    assert users == [{"AWS": template.resolve({"Fn::GetAtt": "PortraitRole.Arn"})}]


def test_the_webhook_cannot_reach_a_model():
    model_key = "arn:aws:ssm:us-east-1:123456789012:parameter/understudy/understudy/model-key"
    assert who_can("ssm:GetParameter", model_key) == {"chat", "tick", "portrait"}
    # Reading a path gives all that is under it.
    for path in (model_key, model_key.removesuffix("/model-key")):
        assert who_can("ssm:GetParametersByPath", path) == set()
    assert {grant.function for grant in granted("bedrock") - granted("openai")} == {"chat", "tick", "portrait"}
    assert {grant.action for grant in granted("bedrock") - granted("openai")} == {"bedrock:InvokeModel"}
    assert not any(grant.action.startswith("bedrock") for grant in granted("openai"))


def test_no_grant_is_wider_than_it_reads():
    """ForAllValues passes a request that has no leading key, so each action on the table must be one that has one."""
    for grant in granted("bedrock"):
        assert "*" not in grant.action
        assert grant.resource != "*"
        if grant.resource == TABLE:
            assert grant.action.removeprefix("dynamodb:") in LETTERS
            assert grant.key == f"{Kind(grant.kind)}#*"
    for role in Template().resources("AWS::IAM::Role").values():
        assert role.keys() == {"AssumeRolePolicyDocument", "Policies"}


def test_the_manual_has_the_table_of_kinds_and_roles():
    def cell(function, kind):
        return "".join(
            it for verb, it in LETTERS.items() if function in who_can(f"dynamodb:{verb}", TABLE, f"{kind}#1")
        )

    assert documented_grants() == {kind.value: [cell(function, kind) for function in FUNCTIONS] for kind in Kind}


def test_a_missing_grant_is_found(bot, outside_calls):
    bot.begin().say("good morning")
    without = {grant for grant in granted() if str(grant) != "chat dynamodb:PutItem table/understudy-table SESSION"}
    assert roles.missing(outside_calls, without) == ["chat dynamodb:PutItem table/understudy-table SESSION"]


def test_each_item_of_a_transaction_and_the_index_need_their_own_grant():
    puts = [{"Put": table_call("chat", "PutItem", Item=key(kind, 1)).params} for kind in (Kind.NOTE, Kind.PLUGIN)]
    calls = [Outside("chat", "dynamodb", "TransactWriteItems", {"TransactItems": puts})]
    calls += [table_call(function, "Query", IndexName="due") for function in ("tick", "webhook")]
    assert roles.missing([*calls, table_call("tick", "Scan")], granted()) == [
        "chat dynamodb:PutItem table/understudy-table PLUGIN",
        "tick dynamodb:Scan table/understudy-table",
        "webhook dynamodb:Query table/understudy-table/index/due",
    ]


def test_an_unused_grant_is_found(bot, outside_calls):
    bot.begin().say("good morning")
    used, spare = (Access("chat", "dynamodb:PutItem", TABLE, f"{kind}#*") for kind in ("SESSION", "PLUGIN"))
    assert roles.unused(outside_calls, {used, spare}) == [spare]


def test_a_call_that_only_moto_would_take_is_found():
    sent = Outside("chat", "sqs", "SendMessage", {"MessageGroupId": "1", "MessageDeduplicationId": "two words"})
    assert len(roles.malformed([sent, table_call("chat", "GetItem", Key=key(Kind.NOTE, 1, "я" * 513))])) == 2
