"""`pc-engine ask` loses no answer, however it ends."""

import io
import os
import pty
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pc_engine as pce
from pc_engine.command import ask as command
from pc_engine.command.main import main
from pc_engine.graphs.knowledge_files import parse_arguments, with_last_answer

WORDS = [
    "ask",
    "table.csv",
    "--treatment",
    "t",
    "--outcome",
    "y",
    "--control",
    "0",
    "--treated",
    "1",
]
BOTH = (("y", "t"), ("t", "z"))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """z confounds t and y, and no direction shows in the data. The effect of t on y is 2."""
    z, u, v = np.random.default_rng(0).normal(size=(3, 300))
    table = pd.DataFrame({"z": z, "t": z + 0.5 * u, "y": 2 * (z + 0.5 * u) - 6 * z + 1.5 * v})
    table.to_csv(tmp_path / "table.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def ask(monkeypatch, capsys):
    def ask(typed, *words):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return main([*WORDS, *words]), *capsys.readouterr()

    return ask


def saved(name="knowledge.yaml"):
    return pce.Knowledge.read(name).cannot_change


def test_the_answers_settle_the_effect_and_the_file_gives_it_again(ask):
    code, out, said = ask("no\nN\n")
    assert code == 0 and saved() == BOTH and "not settled" not in out
    assert said.index("Can y change t?") < said.index("Can t change z?")
    table = pce.read_table("table.csv")
    model = pce.CausalModel(pce.discover(table, knowledge="knowledge.yaml")).fit(table)
    effect = model.effect("t", "y", control=0, treated=1)
    assert effect.settled and effect.low < 2 < effect.high and f"{effect.value:.4g}" in out


def test_dont_know_is_asked_once_and_leaves_it_open(ask):
    code, out, said = ask("d\nn\n")
    assert code == 0 and saved() == BOTH[1:] and said.count("Can y change t?") == 1
    assert "not settled" in out.splitlines()[0]


def test_a_yes_is_asked_with_its_condition_and_both_ways_saves_nothing(ask):
    code, out, said = ask("b\nn\n")
    assert "Can y change t? Say yes only if t cannot also change y." in said
    assert "when 't' is set to '1' instead of '0'" in said and "cannot settle the effect" in said
    assert code == 0 and saved() == BOTH[1:] and "not settled" in out.splitlines()[0]


def test_with_no_input_it_prints_the_questions_and_writes_nothing(ask, folder):
    code, out, said = ask("")
    assert code == 0 and "Can t change z?" in out and "in a terminal" in said
    assert [file.name for file in folder.iterdir()] == ["table.csv"]


def test_a_piped_word_that_is_no_answer_stops_it_and_the_next_run_goes_on(ask):
    code, _, said = ask("n\nperhaps\ny\n")
    assert code == 2 and "'perhaps' is not an answer" in said and saved() == BOTH[:1]
    code, _, said = ask("n\n")
    assert code == 0 and "Can y change t?" not in said and saved() == BOTH


def test_the_users_own_file_keeps_its_comments(ask, folder):
    own = "# From the protocol\nformat: 1\nno_effects: [y]  # measured last\n"
    (folder / "own.yaml").write_text(own)
    assert ask("n\n", "--knowledge", "own.yaml")[0] == 0
    assert (folder / "own.yaml").read_text() == own.replace("1", "2") + "cannot_change:\n- [t, z]\n"


def test_another_format_is_left_alone_and_an_unrelated_file_is_not_overwritten(ask, folder):
    (folder / "own.txt").write_text(tetrad := "/knowledge\nforbiddirect\ny t\n")
    assert ask("n\n", "--knowledge", "own.txt")[0] == 0
    assert (folder / "own.txt").read_text() == tetrad
    both = pce.Knowledge(forbid=[("y", "t")], cannot_change=[("t", "z")])
    assert pce.Knowledge.read("knowledge.yaml") == both
    (folder / "own.txt").write_text(tetrad + "z t\n")
    code, _, said = ask("n\n", "--knowledge", "own.txt")
    assert code == 2 and "differs" in said and pce.Knowledge.read("knowledge.yaml") == both


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "missing/k.yaml"], "Cannot write"),
        (["--out", "table.csv"], "must end in .yaml"),
        (["--knowledge", "typo.yaml"], "typo.yaml: No such file"),
        (["--outcome", "yy"], "Did you mean 'y'"),
    ],
)
def test_bad_input_is_refused_before_any_question(ask, words, message):
    code, _, said = ask("n\n", *words)
    assert code == 2 and message in said and "Searching" not in said


def test_an_answer_that_cannot_be_written_is_shown(ask, monkeypatch):
    def full(path, text):
        raise pce.InputError("No space left.")

    monkeypatch.setattr(command, "write_text", full)
    code, _, said = ask("n\n")
    assert code == 2 and "cannot_change: [[y, t]]" in said


def test_in_a_terminal_a_slip_is_asked_again_and_an_interruption_keeps_the_answer():
    ours, theirs = pty.openpty()
    words = [sys.executable, "-m", "pc_engine", *WORDS]
    # A shell's background job ignores SIGINT, and so would its children.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, stdin=theirs, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        for typed in b"m\n", b"n\n", None:
            said = b""
            while not said.endswith(b"[q]uit: "):
                letter = process.stderr.read(1)
                assert letter, said
                said += letter
            os.write(ours, typed) if typed else process.send_signal(signal.SIGINT)
        assert b"Saved 1 answer" in process.stderr.read()
    os.close(ours), os.close(theirs)
    assert process.returncode == 130 and saved() == BOTH[:1]


@pytest.mark.parametrize(
    "text",
    [
        "# kept",
        "# kept\ntiers:\n  - [a]\n  - [b]",
        "cannot_change: [a -> b]  # kept\r\nno_causes: [a]\r\n",
        "cannot_change:\n  - a -> b  # kept\n\nno_causes: [a]\n",
        "cannot_change:\n- - a\n  - b\n# kept\nno_causes: [a]\n",
        "# kept\ncannot_change: []\n",
        "# kept\n{no_causes: [a]}\n",
        "A title\n# kept\nCannot change: a -> b\n",
    ],
)
@given(
    name=st.sampled_from(["no", "007", "a: b", "x -> y", "[z]", "#1", "größe", "a, b", "*", "1"])
)
def test_an_answer_joins_a_file_of_any_layout(text, name):
    before = pce.Knowledge(**parse_arguments(text)) if ":" in text else pce.Knowledge()
    after = pce.Knowledge(**vars(before) | {"cannot_change": [*before.cannot_change, (name, "a")]})
    edited = with_last_answer(text, vars(after))
    assert pce.Knowledge(**parse_arguments(edited)) == after and "# kept" in edited
