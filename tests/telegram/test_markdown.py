import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from understudy.messages import Rich, utf16_length
from understudy.spans import Span
from understudy.telegram.markdown import from_markdown


@pytest.mark.parametrize(
    "text",
    [
        "<b>",
        "use <b>bold</b> or List<int>",
        "<div>\nhello\n</div>",
        "<!-- note -->",
        "2*3*4",
        "2 * 3 * 4",
        "(a+b)*(c+d)*e",
        "2**3 + x**2",
        "$5*$3*$2",
        "see *.py,*.txt",
        "- " * 50 + "a",
        "=1+1",
        "$5 and $10",
        "5$ or 10$, $HOME/$USER",
        "snake_case_name and __init__.py",
        "a < b > c",
        "a || b || c",
        "~5 to ~7",
        "AT&T &amp; &copy;",
        r"\\server\share and \(x\) and \[y\]",
        "handlers[0](event)",
        r"\d+\.\d+ in C:\repo\.git",
        "[1]: https://a.example",
        "3. c\n2. b\n1. a",
        "| a |\n|---|\n| b | spare |",
        "\ue000 <b>",
        "*",
        "#",
        "",
    ],
)
def test_ordinary_text_comes_back_as_typed(text):
    assert from_markdown(text) == Rich(text)


@pytest.mark.parametrize(
    ("text", "shown", "spans"),
    [
        ("🌱 **$5** *a*", "🌱 $5 a", [Span("bold", 3, 2), Span("italic", 6, 1)]),
        ("### Plan", "Plan", [Span("bold", 0, 4)]),
        ("`a<b || $c*d`", "a<b || $c*d", [Span("code", 0, 11)]),
        ("```c\nx = a*b; \\(\\alpha\\)\n```", "x = a*b; \\(\\alpha\\)", [Span("pre", 0, 19, language="c")]),
        ("[a](https://a.example/?x=1&y=$2)", "a", [Span("text_link", 0, 1, url="https://a.example/?x=1&y=$2")]),
        ("- a\n- [x] b", "• a\n✅ b\n", []),
        (r"\*a\* \$5", "*a* $5", []),
    ],
)
def test_markdown_becomes_spans(text, shown, spans):
    assert from_markdown(text) == Rich(shown, tuple(spans))


def test_a_table_keeps_its_links():
    rich = from_markdown("| site |\n|---|\n| [a](https://a.example) |")
    assert "https://a.example" in rich.text
    assert [span.type for span in rich.spans] == ["pre"]


PIECES = [*"*_`<>$|[]()#~\\!- \n", "**", "```", "\n\n", "1. ", "🌱", "\ud800", " one ", " два ", "(https://a.example)"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_no_word_is_swallowed_and_spans_stay_inside(text):
    rich = from_markdown(text)
    assert all(word in repr(rich) for word in re.findall("one|два", text))
    assert all(span.offset + span.length <= utf16_length(rich.text) for span in rich.spans)
