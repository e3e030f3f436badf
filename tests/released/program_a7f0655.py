"""An integrator's program, written against release a7f0655. It is never edited: it must go on working as it is."""

# ruff: noqa: I001  It would sort a path that has moved among the third-party ones.

import tempfile
from datetime import UTC, datetime
from pathlib import Path

import understudy.account.preferences
from understudy.chat.inbox import as_letter
from understudy.chat.portrait import Commission
from understudy.clock import Deadline
from understudy.exchange import Exchange
from understudy.fetching.guard import Answer as WebAnswer
from understudy.fetching.guard import Fetcher
from understudy.insight import cards
from understudy.insight.miner.repeats import find_repeats
from understudy.insight.miner.request import Request as Asked
from understudy.local import cloud
from understudy.local.phone import Phone
from understudy.local.stack import local_stack
from understudy.models.contract import Completion, Said, ToolCall
from understudy.owners.owner import Owner
from understudy.plugins.manifest import BOT_COMMANDS, Manifest, Plugin
from understudy.portrait.core import Portrait
from understudy.portrait.desk import Clerk, Request
from understudy.portraitist.parcels import pack, unpack
from understudy.storage.objects import FolderObjects
from understudy.storage.queues import Letter, Queue
from understudy.storage.store import Store
from understudy.storage.table import Table
from understudy.telegram.updates import parse_update
from understudy.turns.loop import Answer, Arguments, Tool, converse
from understudy.turns.turn import Turn

START = datetime(2026, 3, 2, 8, tzinfo=UTC)
OWNER = 1001
SOURCE = 'from host import fetch\ndef handle(event):\n    return fetch("https://tides.example/today").text\n'


class Doubling(Arguments):
    number: int


class Model:
    def complete(self, system, entries, tools, *, max_tokens, deadline):
        if len(entries) == 1:
            return Completion("", (ToolCall("1", "double", {"number": 21}),))
        return Completion(f"The tool says {entries[-1].text}.")


def last_said(stack):
    stack.drain()
    return [call.text for call in stack.telegram.calls if call.method == "sendMessage"][-1]


def install_and_use_a_plugin(stack, store, phone):
    manifest = Manifest(name="tides", title="Tides", description="The tide.", command="tide", hosts=["tides.example"])
    plugin = Plugin(manifest=manifest, source=SOURCE)
    about = {"name": "tides", "fingerprint": plugin.fingerprint}
    card = cards.Card(id=cards.card_id(OWNER, START), topic="proposal", at=START, **about)
    store.commit(put=[cards.Draft.of(plugin), card])
    stack.post(phone.message("/insights"))
    for label in ("Show: tides", "Install", "Confirm install"):
        stack.post(phone.tapping(label))
    print("card:", store.get(cards.Card, card.id).answer, plugin.fingerprint[:12], "wipe" in BOT_COMMANDS)

    queue = Queue(client=cloud.client("sqs"), url=stack.functions["chat"].queue_url)
    letter = as_letter(parse_update(phone.message("/tide")), START)
    queue.send(letter=Letter(body=letter.body, group=letter.group, id=letter.id))
    print("plugin:", last_said(stack))


def change_a_setting_and_call_a_tool(stack):
    owner = Owner.load(stack.edges, OWNER, Deadline.after(stack.clock, 60))
    understudy.account.preferences.change(owner=owner, name="timezone", text="Europe/Lisbon")
    print("setting:", Owner.load(stack.edges, OWNER, owner.deadline).settings.timezone)

    tool = Tool("double", "Double a number.", Doubling, lambda call: Answer(text=str(call.number * 2), failed=False))
    print("tool:", converse(Turn(owner, "chat", START, 1), "Be brief.", [Said("double 21")], [tool]).text)


def read_a_portrait(clock):
    with tempfile.TemporaryDirectory() as folder:
        portrait = Portrait(FolderObjects(Path(folder)), clock)
        portrait.observe([Exchange("1", "s", START, "We decided to use Postgres for the billing service.", "", ())])
        clerk = Clerk(portrait=portrait, enabled=True, language="en", deadline=Deadline.after(clock, 60))
        answer = clerk.ask(request=Request(command="decisions", argument="postgres"))
        print("portrait:", len(answer.data), "Postgres for the billing" in answer.body.text)

    work = Commission(id="7", owner=OWNER, at=START, language="en", about="command", content={"text": "style"})
    print("letter:", work.as_letter().as_request(), Commission.from_letter(work.as_letter().body) == work)
    print("parcel:", unpack(parcel=pack({"a": 1})))


def main():
    fetcher = Fetcher(lambda host: ["93.184.216.34"], lambda request: WebAnswer(200, {}, [b"High water at noon"]))
    with local_stack(START, {}, model=Model(), fetcher=fetcher) as stack:
        table = Table(client=cloud.client("dynamodb"), name=stack.edges.table.name)
        table.add_owner(user=OWNER)
        print("owners:", table.owners())
        install_and_use_a_plugin(stack, Store(table=table, owner=OWNER, clock=stack.clock), Phone(stack, OWNER))
        change_a_setting_and_call_a_tool(stack)
        read_a_portrait(stack.clock)

    asked = [Asked(f"t{day}", START.replace(day=day), f"split {day}0 between 3", f"s{day}") for day in (2, 3, 4)]
    print("repeats:", [repeat.turns for repeat in find_repeats(asked, UTC)])


if __name__ == "__main__":
    main()
