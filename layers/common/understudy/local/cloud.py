"""AWS on moto, with the resources that template.yaml describes."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any
from unittest import mock

import boto3
from moto import mock_aws
from moto.core.botocore_stubber import BotocoreStubber

from understudy.template.document import REGION, Template

_TABLE_PROPERTIES = ("AttributeDefinitions", "KeySchema", "GlobalSecondaryIndexes", "BillingMode")
_ONE_AT_A_TIME = threading.RLock()


@cache
def client(service: str) -> Any:
    """With dummy credentials, so that a local run can never act on a real account."""
    with _ONE_AT_A_TIME:
        return _session().client(service)  # type: ignore[call-overload]


@cache
def _session() -> boto3.Session:
    return boto3.Session("local", "local", region_name=REGION)


@contextmanager
def local_cloud(template: Template) -> Iterator[None]:
    answer = BotocoreStubber.process_request

    def in_turn(stubber: BotocoreStubber, request: Any) -> Any:
        # moto's conditional writes are right one at a time, but not atomic under threads.
        with _ONE_AT_A_TIME:
            return answer(stubber, request)

    # moto would replace the credentials of the whole process, and a Bedrock model needs the real ones.
    config: Any = {"core": {"mock_credentials": False, "passthrough": {"urls": [r"https://bedrock-runtime\..*"]}}}
    with mock_aws(config=config), mock.patch.object(BotocoreStubber, "process_request", in_turn):
        _create(template)
        yield


def _create(template: Template) -> None:
    for logical, table in template.resources("AWS::DynamoDB::Table").items():
        properties = {name: table[name] for name in _TABLE_PROPERTIES}
        client("dynamodb").create_table(TableName=template.physical_name(logical), **properties)
    queues = template.resources("AWS::SQS::Queue")
    for logical in sorted(queues, key=lambda name: "RedrivePolicy" in queues[name]):
        attributes = {name: json.dumps(value) for name, value in queues[logical].items()}
        client("sqs").create_queue(QueueName=template.physical_name(logical), Attributes=attributes)
    for logical, bucket in template.resources("AWS::S3::Bucket").items():
        client("s3").create_bucket(Bucket=template.physical_name(logical))
        rules = [
            {"ApplyServerSideEncryptionByDefault": rule["ServerSideEncryptionByDefault"]}
            for rule in bucket["BucketEncryption"]["ServerSideEncryptionConfiguration"]
        ]
        encryption = {"Rules": rules}
        client("s3").put_bucket_encryption(
            Bucket=template.physical_name(logical), ServerSideEncryptionConfiguration=encryption
        )
