import logging
import socket
import threading

import pytest
import requests
from hypothesis import given
from hypothesis import strategies as st

from tests.telegram.judge import judge
from understudy.clock import Deadline
from understudy.local.telegram import Call
from understudy.messages import Button, Message, Rich, bold, code, join, link, pre, utf16_length
from understudy.spans import Span
from understudy.telegram import api
from understudy.telegram.client import Telegram
from understudy.telegram.errors import Blocked, NotSent, OutcomeUnknown, TelegramError
from understudy.telegram.parts import split

YES = Button("Yes", "card", "1:2")
SITE = Button("Open", url="https://a.example")


def too_many(seconds):
    return 429, {"ok": False, "parameters": {"retry_after": seconds}}


def assert_discreet(error):
    while error:
        assert "SECRET" not in repr((error, vars(error)))
        assert "private" not in repr((error, vars(error)))
        error = error.__context__


def test_every_method_passes_the_judge(telegram, server, clock, tmp_path):
    server.files["f"] = b"x"
    body = join(bold("a"), code("b"), pre("c", "python"), link("d", "https://a.example"))
    sent = telegram.send(7, Message(body, [[YES, SITE], []]), silent=True)
    telegram.edit(7, sent, Message(bold("new"), [[YES]]))
    telegram.clear_buttons(7, sent)
    telegram.typing(7)
    telegram.answer_tap("t", "Done")
    telegram.send_document(7, "a.json", b"{}", "Yours")
    telegram.download("f", tmp_path / "f", deadline=Deadline.after(clock, 5))
    telegram.call("setWebhook", url="https://a.example", secret_token="s")
    telegram.call("setMyCommands", commands=[{"command": "new", "description": "New"}], language_code=None)
    for method in ("getMe", "getWebhookInfo", "deleteWebhook"):
        telegram.call(method)
    assert len({call.method for call in server.calls}) == 12
    for call in server.calls:
        judge(call)


@pytest.mark.parametrize(
    "params", [{"txet": "a"}, {"text": None}, {"entities": [{"type": "bold", "offset": 0, "length": 1, "size": 1}]}]
)
def test_the_judge_refuses_wrong_and_unknown_fields(params):
    with pytest.raises((AssertionError, ValueError)):
        judge(Call("sendMessage", {"chat_id": 7, "text": "a", **params}))


def test_text_stays_text_and_no_preview_is_fetched(telegram, server):
    telegram.send(7, "<b> *a* \ud800 https://a.example")
    text = "<b> *a* \ufffd https://a.example"
    assert server.calls[0].params == {"chat_id": 7, "text": text, "link_preview_options": {"is_disabled": True}}


def test_a_long_message_is_split_with_its_spans(telegram, server):
    first, second = "🌱" * 1500 + "\n\n", "a line\n" * 300
    last = telegram.send(7, Message(pre(first + second, "c"), [[YES]]), silent=True)
    assert [call.rich for call in server.calls] == [pre(first.strip(), "c"), pre(second.strip(), "c")]
    assert [call.buttons for call in server.calls] == [[], [YES]]
    assert [call.params["disable_notification"] for call in server.calls] == [True, True]
    assert last == server.calls[1].message_id


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("a" * 4096, [4096]),
        ("a" * 4097, [4096, 1]),
        ("a" + "🌱" * 2048, [4095, 2]),
        ("🌱" * 2049, [4096, 2]),
        ("word " * 1000, [4095, 905]),
        ("a" + " " * 9000, [4096]),
    ],
    ids=range(6),
)
def test_where_a_message_is_split(text, lengths):
    parts = split(Message(text, [[YES]]))
    assert [utf16_length(part.body.text) for part in parts] == lengths
    assert parts[-1].buttons == [[YES]]


@given(st.lists(st.tuples(st.sampled_from(["a", "я ", "🌱", "b\n", "\n\n"]), st.integers(1, 3000)), max_size=6))
def test_splitting_loses_nothing(runs):
    text = "".join(piece * times for piece, times in runs)
    bodies = [part.body for part in split(Message(bold(text)))]
    assert all(utf16_length(body.text) <= 4096 and body == bold(body.text) for body in bodies)
    assert "".join("".join(body.text for body in bodies).split()) == "".join(text.split())


def test_a_blank_message_is_not_sent(telegram, server):
    with pytest.raises(NotSent):
        telegram.send(7, " \n")
    assert server.attempts == 0


@pytest.mark.parametrize(
    ("message", "text"),
    [
        (Message(Rich("short", (Span("bold", 0, 5), Span("text_link", 0, 5, url="no"))), [[YES]]), "short (no)"),
        (Message("Look", [[YES], [Button("Open", url="nowhere")]]), "Look\nOpen: nowhere"),
    ],
)
def test_refused_formatting_falls_back_to_plain_text(telegram, server, message, text):
    telegram.send(7, message)
    telegram.edit(7, telegram.send(7, "old"), message)
    assert [(call.rich, call.buttons) for call in server.calls[::2]] == [(Rich(text), [YES])] * 2


def test_a_repeated_edit_succeeds_but_a_lost_message_does_not(telegram):
    telegram.edit(7, telegram.send(7, "same"), "same")
    with pytest.raises(NotSent):
        telegram.edit(7, 99, "new")


def test_a_429_is_waited_out(telegram, server, clock):
    server.faults = [too_many(7), too_many(3)]
    telegram.send(7, "hi")
    assert (clock.slept, len(server.calls)) == ([7, 3], 1)


def test_endless_429s_stop_at_the_deadline(telegram, server, clock):
    server.faults = [too_many(0)] * 50
    with pytest.raises(NotSent) as caught:
        telegram.send(7, "hi", deadline=Deadline.after(clock, 5))
    assert (caught.value.status, sum(clock.slept)) == (429, 4)


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ((403, {}), Blocked),
        ((400, {"description": "Bad Request: 'private' is wrong"}), NotSent),
        (too_many(21), NotSent),
        (requests.ConnectTimeout("/bot123:SECRET/"), NotSent),
        (requests.ReadTimeout("/bot123:SECRET/"), OutcomeUnknown),
        (requests.ConnectionError(ConnectionResetError("/bot123:SECRET/")), OutcomeUnknown),
        ((502, b"<html>"), OutcomeUnknown),
        ((200, b"[]"), OutcomeUnknown),
    ],
)
def test_a_failure_says_whether_it_was_sent_and_nothing_more(telegram, server, fault, kind):
    server.faults = [fault]
    with pytest.raises(kind) as caught:
        telegram.send(7, bold("private"))
    assert server.attempts == 1
    assert_discreet(caught.value)


def test_a_failure_after_the_first_part_is_an_unknown_outcome(telegram, server):
    server.faults = [None, (400, {})]
    with pytest.raises(OutcomeUnknown):
        telegram.send(7, "a" * 5000)


@pytest.fixture
def listener(monkeypatch, session):
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        monkeypatch.setattr(api, "ORIGIN", f"http://127.0.0.1:{listener.getsockname()[1]}")
        session.trust_env = False
        yield listener


@pytest.mark.parametrize(
    ("reply", "kind"),
    [(None, NotSent), (b"", OutcomeUnknown), (b"HTTP/1.1 403 No\r\nContent-Length: 0\r\nbroken\r\n\r\n", Blocked)],
)
def test_real_sockets_leak_no_token(telegram, listener, caplog, reply, kind):
    def answer():
        with listener.accept()[0] as connection:
            received = b""
            while not received.endswith(b"}"):
                received += connection.recv(9999)
            connection.sendall(reply)

    if reply is not None:
        listener.listen()
        threading.Thread(target=answer, daemon=True).start()
    with caplog.at_level(logging.DEBUG), pytest.raises(kind) as caught:
        telegram.send(7, "private")
    assert_discreet(caught.value)
    assert caplog.text
    assert "SECRET" not in caplog.text


def test_courtesies_never_fail(telegram, server):
    server.faults = [(403, {}), requests.ReadTimeout(), too_many(10)]
    telegram.typing(7)
    telegram.clear_buttons(7, 1)
    telegram.answer_tap("t")
    assert (server.attempts, server.calls) == (3, [])


def test_a_long_tap_answer_is_shortened(telegram, server):
    telegram.answer_tap("t", "🌱" * 150)
    assert server.calls[0].text == "🌱" * 99 + "…"


def test_a_document_arrives_byte_for_byte(telegram, server):
    content = bytes(range(256)) + b"\r\n\n\r--\r\n"
    telegram.send_document(7, "данные.zip", content, "Ваши\nданные")
    call = server.calls[0]
    assert (call.chat_id, call.document, call.text) == (7, ("данные.zip", content), "Ваши\nданные")


def test_a_download_is_whole_or_absent(telegram, server, clock, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "DOWNLOAD_BYTES", 4)
    server.files = {"small": b"1234", "big": b"12345"}
    telegram.download("small", tmp_path / "small", deadline=Deadline.after(clock, 5))
    for file_id in ("big", "unknown"):
        with pytest.raises(TelegramError):
            telegram.download(file_id, tmp_path / file_id, deadline=Deadline.after(clock, 5))
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"small": b"1234"}


@pytest.mark.parametrize("token", ["123:OTHER", "", "12 3\n4"])
def test_a_wrong_token_is_a_401(session, clock, token):
    with pytest.raises(NotSent) as caught:
        Telegram(lambda: token, session, clock).call("getMe")
    assert caught.value.status == 401


def test_a_refused_webhook_says_why(telegram):
    with pytest.raises(NotSent, match="HTTPS URL must be provided"):
        telegram.call("setWebhook", url="http://a.example")
