"""Drafts that a capable model wrote from the product's prompts alone must go on passing their trial."""

import json
from pathlib import Path

import pytest

from tests.stack.harness import calls
from understudy.models.contract import Completion, ToolCall

RECORDINGS = sorted((Path(__file__).parents[2] / "data" / "recordings").glob("*.json"))


def completion(reply):
    asked = enumerate(reply.get("tool_calls", ()))
    return Completion(reply.get("text", ""), tuple(ToolCall(str(n), it["name"], it["arguments"]) for n, it in asked))


def plugins_that_ran(bot):
    return [step.name for step in bot.traces("chat")[-1].steps if step.kind == "plugin"]


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.stem)
def test_a_recorded_draft_is_offered_installed_and_serves_new_wordings(bot, model, web, path):
    recording = json.loads(path.read_text("utf-8"))
    web.pages |= recording["pages"]
    bot.begin(language=recording["language"], insightTimes="09:30")
    for turn in recording["history"]:
        model.will(*([calls("fetch_url", url=turn["fetch"])] if "fetch" in turn else []), turn["reply"])
        bot.at(turn["at"]).say(turn["say"])
    model.will(*(completion(exchange["reply"]) for exchange in recording["exchanges"]))

    [offer] = bot.tick("03-09 09:30")

    assert model.replies == []
    [answer] = bot.tap(offer.buttons[0].label)
    if answer.buttons:
        bot.tap(answer.buttons[0].label)
    for text, fragment in recording["afterwards"]["takes"].items():
        assert fragment in bot.say(text)[0].text.replace("\xa0", " ")
        assert len(plugins_that_ran(bot)) == 1
    for text in recording["afterwards"]["leaves"]:
        bot.say(text)
        assert plugins_that_ran(bot) == []
