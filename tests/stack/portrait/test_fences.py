"""moto enforces no policy, so what keeps the portrait to its own function is read from the template."""

import subprocess
import sys

import pytest

from understudy.template.document import Template, document

TEMPLATE = Template()
ROLE = TEMPLATE.resolve({"Fn::GetAtt": "PortraitRole.Arn"})


def only(kind):
    [properties] = TEMPLATE.resources(kind).values()
    return properties


def test_the_bucket_keeps_no_versions_and_is_closed_to_the_public():
    bucket = only("AWS::S3::Bucket")
    assert "VersioningConfiguration" not in bucket
    assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4


def test_the_buckets_policy_only_refuses_and_leaves_one_role_and_two_objects():
    statements = {each["Sid"]: each for each in only("AWS::S3::BucketPolicy")["PolicyDocument"]["Statement"]}
    assert {(each["Effect"], each["Principal"]) for each in statements.values()} == {("Deny", "*")}
    assert statements["OnlyThePortraitFunction"]["Condition"] == {"ArnNotEquals": {"aws:PrincipalArn": ROLE}}
    names = [arn.partition("/")[2] for arn in statements["OnlyTheTwoObjects"]["NotResource"]]
    assert names == ["owners/*/style.json", "owners/*/decisions.jsonl"]


def test_only_the_portraits_role_may_use_the_key_or_have_it_granted():
    uses = ("kms:*", "kms:Create*", "kms:CreateGrant", "kms:De*", "kms:Decrypt", "kms:Generate", "kms:ReEncrypt")
    statements = only("AWS::KMS::Key")["KeyPolicy"]["Statement"]
    users = [each["Principal"] for each in statements if any(action.startswith(uses) for action in each["Action"])]
    assert users == [{"AWS": ROLE}]


@pytest.mark.parametrize("name", ["Bucket", "PortraitKey"])
def test_deleting_the_stack_keeps_the_portrait_readable(name):
    assert document()["Resources"][name]["DeletionPolicy"].startswith("Retain")


def test_chat_loads_nothing_that_reads_the_portrait():
    script = "import sys, understudy.chat.service; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "understudy.chat.portrait" in loaded
    assert not {"understudy.portraitist", "understudy.portrait.core", "understudy.storage.objects"} & set(loaded)
