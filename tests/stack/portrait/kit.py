"""What the tests of the portrait in the stack share."""

import json
from contextlib import contextmanager

from botocore.exceptions import EndpointConnectionError

from tests.stack.on_sqlite import is_on_sqlite
from understudy.local import cloud
from understudy.portrait.core import Portrait
from understudy.storage.aws.objects import S3Objects
from understudy.storage.objects import FolderObjects

REDIS = "We decided to use Redis for the session cache."
POSTGRES = "We decided to use Postgres for billing."


def bucket(stack):
    return stack.template.outputs()["Bucket"]


def objects(stack):
    """Every portrait's objects, by their keys in the bucket."""
    if is_on_sqlite(stack):
        owners = stack.home.database.rows("SELECT owner FROM portraits")
        files = [(owner, path) for (owner,) in owners for path in stack.home.table.portrait_folder(owner).glob("*")]
        return {f"owners/{owner}/{path.name}": path.read_bytes() for owner, path in files}
    s3 = cloud.client("s3")
    keys = [each["Key"] for each in s3.list_objects_v2(Bucket=bucket(stack)).get("Contents", [])]
    return {key: s3.get_object(Bucket=bucket(stack), Key=key)["Body"].read() for key in keys}


def stored(bot):
    if is_on_sqlite(bot.stack):
        return Portrait(FolderObjects(bot.stack.home.table.portrait_folder(bot.id)))
    return Portrait(S3Objects(cloud.client("s3"), bucket(bot.stack), bot.id, "unused"))


def quotes(bot):
    return [decision.quote for decision in stored(bot).decisions(superseded=True)]


def items(stack):
    if is_on_sqlite(stack):
        partitions = stack.home.database.rows("SELECT DISTINCT pk FROM items")
        return [item for (pk,) in partitions for item in stack.edges.table.items(pk)]
    return cloud.client("dynamodb").scan(TableName=stack.edges.table.name)["Items"]


def table_text(stack):
    return json.dumps(items(stack), ensure_ascii=False)


def dead_letters(stack, queue="portrait"):
    if is_on_sqlite(stack):
        select = "SELECT body FROM messages WHERE queue = ? AND state = 'dead' ORDER BY number"
        return [{"Body": body} for (body,) in stack.home.database.rows(select, (queue,))]
    url = stack.template.outputs()[f"{queue.title()}DeadLetters"]
    return cloud.client("sqs").receive_message(QueueUrl=url, MaxNumberOfMessages=10).get("Messages", [])


def queue_up(bot, *updates):
    """Have chat deal with these texts or updates, and leave its messages in the portrait's queue."""
    for update in updates:
        bot.wait(seconds=1)
        bot.stack.post(bot.phone.message(update) if isinstance(update, str) else update)
        while bot.stack.poll("chat"):
            pass


def take_letters(stack):
    """Take a batch out of the portrait's queue, to be delivered later or more than once."""
    records = stack.receive("portrait")
    stack.settle("portrait", records, set(), 0)
    return records


def deliver(bot, records):
    return bot.during(lambda: bot.stack.invoke("portrait", {"Records": records}))


@contextmanager
def watching(service, operation, act, moment="before-parameter-build"):
    """Call `act` at each such call to AWS: with its parameters before it, or with none after it."""
    events, name = cloud.client(service).meta.events, f"{moment}.{service}.{operation}"

    def handler(params=None, **_):
        act(params)

    events.register(name, handler)
    try:
        yield
    finally:
        events.unregister(name, handler)


def failing(service, operation, times=99, when=lambda params: True, moment="before-parameter-build"):
    left = [True] * times

    def fail(params):
        if left and when(params) and left.pop():
            raise EndpointConnectionError(endpoint_url="local")

    return watching(service, operation, fail, moment)


def lose_sends(stack, monkeypatch, times):
    """Telegram cannot be reached for the next few messages."""
    send, left = stack.telegram.send, [True] * times

    def flaky(request, **options):
        if request.url.endswith("/sendMessage") and left and left.pop():
            raise OSError("reset")
        return send(request, **options)

    monkeypatch.setattr(stack.telegram, "send", flaky)
