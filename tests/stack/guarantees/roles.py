"""IAM's verdict on a call, from the roles in template.yaml. moto judges neither key conditions nor transactions."""

import re
from dataclasses import replace

from tests.stack.guarantees.outside import partition
from understudy.template.document import ACCOUNT, REGION
from understudy.template.grants import Access

_ACTIONS = {"SendMessageBatch": "SendMessage", "ListObjectsV2": "ListBucket", "HeadObject": "GetObject"}


def needs(call):
    """What AWS authorises before it carries out the call. Each item of a transaction is authorised by itself."""
    if call.service == "dynamodb":
        return [
            Access(call.function, f"dynamodb:{verb}", _table(request), partition(request) or "*")
            for verb, request in call.requests
        ]
    need = Access(call.function, f"{call.service}:{_ACTIONS.get(call.operation, call.operation)}", _resource(call))
    if need.action == "s3:PutObject" and "IfMatch" in call.params:
        return [need, replace(need, action="s3:GetObject")]
    return [need]


def _table(request):
    index = f"/index/{request['IndexName']}" if "IndexName" in request else ""
    return f"arn:aws:dynamodb:{REGION}:{ACCOUNT}:table/{request.get('TableName')}{index}"


def _resource(call):
    params = call.params
    match call.service:
        case "sqs":
            return f"arn:aws:sqs:{REGION}:{ACCOUNT}:{params['QueueUrl'].rpartition('/')[2]}"
        case "ssm":
            return f"arn:aws:ssm:{REGION}:{ACCOUNT}:parameter{params.get('Name') or params.get('Path')}"
        case "s3":
            return f"arn:aws:s3:::{params['Bucket']}" + (f"/{params['Key']}" if "Key" in params else "")
    return "unknown"


def needed_by(calls):
    return {need for call in calls if call.is_aws for need in needs(call)}


def missing(calls, grants):
    return sorted({str(need) for need in needed_by(calls) if not any(grant.covers(need) for grant in grants)})


def unused(calls, grants):
    needed = needed_by(calls)
    return sorted(grant for grant in grants if not any(grant.covers(need) for need in needed))


def malformed(calls):
    """Calls that moto takes and AWS would refuse."""
    return sorted({f"{call}: {fault}" for call in calls for fault in _faults(call)})


def _faults(call):
    for _, request in call.requests:
        key = request.get("Key") or request.get("Item") or {}
        if "sk" in key and not 0 < len(key["sk"]["S"].encode()) <= 1024:
            yield "a sort key has 1 to 1024 bytes"
        if {"S": ""} in request.get("ExpressionAttributeValues", {}).values() and "KeyConditionExpression" in request:
            yield "a key condition holds no empty string"
    if call.service == "sqs" and call.operation.startswith("SendMessage"):
        for sent in call.params.get("Entries", [call.params]):
            if not all(re.fullmatch("[!-~]{1,128}", sent[id]) for id in ("MessageGroupId", "MessageDeduplicationId")):
                yield "a FIFO id is 1 to 128 ASCII letters, digits and signs"
