import json
import os
import subprocess
import sys

import pytest

import expert
from expert.api.loading import locate, parsed_source
from expert.language.bundled import bundled as bundled_files
from expert.shell.cli import BUNDLED_TITLES

EXPERT = [sys.executable, "-m", "expert"]
HOSTILE = """
title: "\\e]0;owned\\a <script>alert(1)</script>"
concepts:
  a: {values: ["[bold]x\\e[2J", y], question: "\\e[31mWhich?"}
  z: {values: {x: {advice: "\\x9b2J"}}, otherwise: x}
rules: {r: if a is y then z is x}
"""


def test_alone_it_lists_the_commands_and_the_bundled_knowledge_bases(cli):
    assert all(word in cli().stdout for word in ("consult", "cases", "city-medical", "Exclusive or"))


def test_the_help_gives_each_bundled_knowledge_base_its_own_title():
    assert {name: parsed_source(name).model.title for name in bundled_files()} == BUNDLED_TITLES


def libraries_imported(*arguments):
    """Those outside the standard library that a whole run of the command imports."""
    script = """
import sys
before = set(sys.modules)
from expert.shell.cli import main
main(sys.argv[1:], standalone_mode=False)
print(*(name for name in set(sys.modules) - before if getattr(sys.modules[name], "__file__", None)), file=sys.stderr)
"""
    result = subprocess.run([sys.executable, "-c", script, *arguments], input="", capture_output=True, text=True)
    assert result.returncode == 0 and result.stdout, result.stderr
    return {name.partition(".")[0] for name in result.stderr.split()} - sys.stdlib_module_names


@pytest.mark.parametrize("command", ["consult", "decide"])
def test_a_trained_file_is_used_with_no_heavy_library(command):
    assert libraries_imported(command, "soybean", "date=june") - {"typing_extensions"} == {"click", "expert", "numpy"}


def test_a_source_is_used_without_rich():
    assert "rich" not in libraries_imported("decide", "xor", "x1=0")


def test_from_a_table_to_a_consultation(cli, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "cities.csv").write_bytes((locate("city-medical").parent / "cities.csv").read_bytes())
    assert "left out `made_up_city`" in cli("new", "cities.csv", "--goal", "capacity", "-o", "work/my.yaml").stderr
    assert "held out" in cli("train", "work/my.yaml", "-o", "my.kbz").stdout
    (tmp_path / "cities.csv").unlink()
    assert "capacity: v" in cli("consult", "my.kbz", input="v\n" * 5).stdout


def test_an_authors_source_is_not_overwritten(cli, tmp_path):
    (tmp_path / "mine.kb").write_text("mine")
    assert "--force" in cli("convert", "xor", "-o", "mine.kb", code=1).stderr
    assert (
        ".kbz" in cli("train", "xor", "-o", "mine.kb", code=1).stderr and (tmp_path / "mine.kb").read_text() == "mine"
    )


def test_a_converted_source_still_finds_its_cases(cli):
    cli("convert", "delta-neuron", "-o", "here.kb")
    assert "8 cases" in cli("train", "here.kb").stdout


def test_json_is_to_dict(cli, bundled):
    answers = {"covering": "hair", "diet": "meat", "markings": "spots"}
    words, kb = [f"{name}={value}" for name, value in answers.items()], bundled("animals")
    assert json.loads(cli("decide", "animals", *words, "--json").stdout) == kb.decide(answers).to_dict()
    assert json.loads(cli("explain", "animals", *words, "--json").stdout) == kb.explain(answers).to_dict()
    assert (
        json.loads(cli("consult", "animals", "--json", input="\n".join(words)).stdout) == kb.consult(answers).to_dict()
    )


def test_exit_codes(cli):
    assert "did you mean `soybean`" in cli("decide", "soybeen", code=1).stderr
    assert "no value `2`" in cli("decide", "xor", "x1=2", code=1).stderr
    assert "line 2" in cli("consult", "animals", input="hair\nnonsense\n", code=1).stderr
    assert "Usage" in cli("decide", code=2).stderr


def test_a_pipe_that_ends_early_gets_the_verdict_so_far_with_its_pending_rules(cli):
    said = cli("consult", "animals", input="diet=meat\ncovering=hair\n").stdout
    assert "no verdict" in said and "Pending: rule cheetah" in said


def test_show_gives_each_nodes_sums(cli):
    assert ["h1", "5.2400", "8.0100", "0.0590"] in [
        line.split() for line in cli("show", "xor", "x1=1", "x2=0").stdout.splitlines()
    ]
    assert "engineer (0.9)" in cli("show", "low-carbon").stdout


def test_show_says_what_turns_each_input_node_on(cli, tmp_path):
    (tmp_path / "past.csv").write_text("size,colour,signs,g\n" + "s,red,p,u\nl,blue,q,v\nm,red,p,v\n" * 4)
    (tmp_path / "kb.yaml").write_text("""
cases: past.csv
concepts:
  size: {values: [s, m, l], ordered: true}
  colour: {values: [red, blue]}
  signs: {values: [p, q], several: true}
  g: {values: [u, v], ordered: true}
networks: {main: {inputs: [size, colour, signs], outputs: [g], rising: [size]}}
""")
    assert json.loads(cli("show", "kb.yaml", "--json").stdout)["networks"]["main"]["encodings"] == {
        "size": ">= m, >= l and known: a node each",
        "colour": "red and blue: a node each",
        "signs": "p, q and known: a node each",
    }


def test_teaching_changes_the_verdict_and_exports_a_working_folder(cli, tmp_path):
    case = "x1=1 x2=1 x3=-1 x4=1 x5=-1\n"
    assert "y: 1" in cli("consult", "delta-neuron", input=case).stdout
    assert (
        "y: -1"
        in cli("consult", "delta-neuron", input=case + ":teach -1\n:teach remove 1\n:train\n:export mine\n").stdout
    )
    assert (
        len(expert.read_table("mine/cases.csv")) == 8
        and "y: -1" in cli("consult", "mine/delta-neuron.yaml", input=case).stdout
    )
    assert "already exists" in cli("consult", "delta-neuron", input=":export mine", code=1).stderr


def test_the_commands_at_the_prompt(cli, tmp_path):
    lines = [
        "feath",
        "flies = n",
        "undo",
        "flies = y",
        "how",
        "why not penguin",
        "what if flies=no, swims=yes",
        ":change flies",
        "2",
        "save a.json",
        "restart",
        "resume a.json",
        "answers",
    ]
    said = cli("consult", "animals", input="\n".join(lines)).stdout
    assert all(
        each in said
        for each in ("Only birds have feathers.", "Rule penguin could conclude it", "animal: penguin", "flies     no")
    )
    assert json.loads((tmp_path / "a.json").read_text())["answers"] == {"covering": "feathers", "flies": "no"}
    assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600]


def test_saving_replaces_no_other_kind_of_file(cli, tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    cli("consult", "xor", input=":save thesis.txt", code=1)
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_the_cases_commands(cli):
    log = locate("machine-failure").parent / "log.csv"
    cli(
        "cases",
        "label",
        log,
        "--unit",
        "machine",
        "--time",
        "date",
        "--failure",
        "failed",
        "--windows",
        "3,15",
        "-o",
        "all.csv",
    )
    assert "96 cases with no active output" in cli("cases", "clean", "all.csv", "-o", "some.jsonl").stderr
    cli("cases", "split", "some.jsonl", "--train", "a.csv", "--test", "b.xlsx", "--group", "machine")
    assert "█" in cli("cases", "stats", "a.csv", "b.xlsx").stdout
    cli("cases", "move", "a.csv", "5-6", "--to", "1", "-o", "c.csv")
    assert (
        len(cli("cases", "drop", "c.csv", "1,3-4").stdout.splitlines())
        == len(cli("cases", "shuffle", "a.csv").stdout.splitlines()) - 3
    )
    assert (
        "longest run" in cli("cases", "list", "a.csv").stderr
        and "would be lost" in cli("cases", "shuffle", "a.csv", "-o", "a.csv", code=1).stderr
    )


def test_the_report_is_one_page_that_loads_nothing(cli, tmp_path):
    cli("report", "machine-failure", "--folds", "2", "--jobs", "1", "--consultations", "2")
    page = (tmp_path / "report.html").read_text()
    assert all(
        each in page
        for each in ("The network", "heat map", "Learning curve", "Confusion matrix", "training beside test")
    )
    assert not any(each in page for each in ("://", "<script", "src="))


@pytest.mark.parametrize("command", ["consult", "decide", "explain", "show", "report"])
def test_an_authors_text_stays_text(cli, tmp_path, command):
    (tmp_path / "kb.yaml").write_text(HOSTILE)
    said = cli(command, "kb.yaml", *["a=y"] * (command in ("decide", "explain")), input="1\n").output
    said += (tmp_path / "report.html").read_text().replace("<script", "\x1b") if command == "report" else ""
    assert not set(said) & set("\x1b\x07\x9b") and (command != "consult" or "[bold]x" in said)


def test_standard_input_and_redirected_output_are_utf_8(tmp_path):
    (tmp_path / "kb.kb").write_text(
        "concept 床 is one of 多, 少\nconcept 级 is one of 好\nrule r: if 床 is 多 then 级 is 好"
    )
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    result = subprocess.run(
        [*EXPERT, "decide", tmp_path / "kb.kb", "--cases", "-"],
        input="床\n多\n".encode(),
        capture_output=True,
        env=environment,
    )
    assert result.stdout.decode().splitlines()[1].startswith("多,好,")


def test_a_closed_pipe_prints_no_traceback():
    with subprocess.Popen(
        [*EXPERT, "show", "soybean", "--all"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.stdout.close()
        assert child.stderr.read() == b""
