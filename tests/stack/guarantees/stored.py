"""All that a stack has stored, as plain data: to go back to in a sweep, and to keep as a fixture."""

import copy
import json
from base64 import b64decode, b64encode
from datetime import datetime

from moto.dynamodb.models import dynamodb_backends
from moto.sqs.models import sqs_backends

from tests.stack.portrait.kit import bucket, items, objects
from understudy.local import cloud
from understudy.template.document import ACCOUNT, REGION


def letters(stack, function):
    """What waits in a function's queue. Asking moto directly is free, and counts as no receive."""
    return sqs_backends[ACCOUNT][REGION].queues[stack.functions[function].queue_url.rpartition("/")[2]].messages


def put_objects(stack, bodies):
    s3, present = cloud.client("s3"), objects(stack)
    for key in present.keys() - bodies.keys():
        s3.delete_object(Bucket=bucket(stack), Key=key)
    for key, body in bodies.items() - present.items():
        s3.put_object(Bucket=bucket(stack), Key=key, Body=body)


def dump(stack):
    """One JSON value a line: the table's items, the bucket's objects, the queues' letters and the time."""
    queues = [name for name, function in stack.functions.items() if function.queue_url]
    rows = [{"now": stack.clock.now().isoformat()}]
    rows += [{"item": item} for item in sorted(items(stack), key=lambda item: (item["pk"]["S"], item["sk"]["S"]))]
    rows += [{"object": key, "base64": b64encode(body).decode()} for key, body in objects(stack).items()]
    rows += [{"queue": name, "group": it.group_id, "body": it.body} for name in queues for it in letters(stack, name)]
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def load(stack, rows):
    table, sqs = stack.edges.table, cloud.client("sqs")
    stack.clock.move_to(datetime.fromisoformat(rows[0]["now"]))
    put_objects(stack, {row["object"]: b64decode(row["base64"]) for row in rows if "object" in row})
    for number, row in enumerate(rows):
        if "item" in row:
            table.client.put_item(TableName=table.name, Item=row["item"])
        elif "queue" in row:
            letter = {"MessageBody": row["body"], "MessageGroupId": row["group"], "MessageDeduplicationId": str(number)}
            sqs.send_message(QueueUrl=stack.functions[row["queue"]].queue_url, **letter)


class Snapshot:
    """The table, the bucket, the chats and the time. The queues must be empty."""

    def __init__(self, stack):
        self.stack = stack
        self._table = copy.deepcopy(self._moto_table.items)
        self._objects, self._time = objects(stack), stack.clock.now()
        self._calls, self._shown = list(stack.telegram.calls), dict(stack.telegram._shown)

    @property
    def _moto_table(self):
        return dynamodb_backends[ACCOUNT][REGION].tables[self.stack.edges.table.name]

    def restore(self):
        """The functions start cold, so that reading their secrets is swept too."""
        self._moto_table.items = copy.deepcopy(self._table)
        if self._objects:
            put_objects(self.stack, self._objects)
        self.stack.telegram.calls, self.stack.telegram._shown = list(self._calls), dict(self._shown)
        self.stack.clock.move_to(self._time)
        self.stack.cold_start()
