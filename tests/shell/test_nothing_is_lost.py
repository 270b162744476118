import os
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import expert
from expert.cases.saving import write

SOURCE = """
cases: past.csv
reading: {decimal: comma}
concepts:
  x: {type: number}
  g: {values: [low, high]}
networks:
  main: {inputs: [x], outputs: [g], learn: {method: delta, iterations: 2}}
"""
PAST = "x;g\n" + "1.300;high\n2;low\n" * 4


@pytest.fixture
def folder(cli, tmp_path):
    (tmp_path / "kb.yaml").write_text(SOURCE)
    (tmp_path / "past.csv").write_text(PAST)
    (tmp_path / "new.csv").write_text("x,g\n3,low\n900,high\n4,low\n800,high\n")
    (tmp_path / "link.csv").symlink_to("past.csv")
    cli("train", "kb.yaml", "-o", "live.kbz")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "report kb.yaml -o past.csv",
        "report live.kbz -o kb.yaml",
        "decide kb.yaml --cases new.csv -o past.csv",
        "decide live.kbz --cases new.csv -o link.csv",
        "decide kb.yaml --cases new.csv -o ./new.csv",
        "train live.kbz new.csv",
        "train kb.yaml past.csv new.csv -o new.csv",
        "convert kb.yaml -o kb.yaml --force",
        "rules kb.yaml -o past.csv --force",
        "new new.csv --goal g -o new.csv --force",
        "cases split new.csv --train a.csv --test ./a.csv",
        "cases split new.csv --train a.csv --test b.pdf",
        "cases split new.csv --train a.csv --test nowhere/b.csv",
        "cases split new.csv --train a.csv --test new.csv",
    ],
)
def test_a_refused_command_changes_no_file(cli, folder, command):
    before = contents(folder)
    assert cli(*command.split(), code=1).stderr.startswith("error: ")
    assert contents(folder) == before


def test_a_file_on_standard_input_is_not_written_over(folder):
    with open("new.csv") as stream:
        command = [sys.executable, "-m", "expert", "cases", "shuffle", "-", "-o", "new.csv"]
        assert "would be lost" in subprocess.run(command, stdin=stream, capture_output=True, text=True).stderr


def test_a_table_with_a_late_fault_prints_no_rows(cli, folder):
    (folder / "long.csv").write_text("x\n" + "1\n" * 3000 + "1..2\n")
    assert cli("decide", "live.kbz", "--cases", "long.csv", code=1).stdout == ""


def test_train_takes_several_files_and_reads_the_sources_own_as_it_says(cli, folder):
    cli("train", "kb.yaml", "past.csv", "-o", "same.kbz")
    assert (folder / "same.kbz").read_bytes() == (folder / "live.kbz").read_bytes()
    assert '"cases": 12' in cli("train", "kb.yaml", "past.csv", "new.csv", "--json").stdout
    assert "new.csv alone" in cli("train", "live.kbz", "new.csv", "-o", "other.kbz").stderr


@pytest.mark.parametrize("command", ["check", "consult", "show", "explain", "rules", "decide"])
def test_a_command_that_advises_bad_cells_takes_it(cli, folder, command):
    (folder / "past.csv").write_text(PAST + "5;oops\n")
    assert "--bad-cells unknown" in cli(command, "kb.yaml", input="", code=1).output
    assert "took 1 bad cell" in cli(command, "kb.yaml", "--bad-cells", "unknown", input="").stderr


def test_export_keeps_the_meaning_of_the_cases(cli, folder):
    cli("consult", "kb.yaml", input="x=1.234\n:teach low\n:export out\n")
    assert (folder / "out" / "cases.csv").read_text().split() == ["x,g", *["1300,high", "2,low"] * 4, "1.234,low"]
    assert "reading" not in (folder / "out" / "kb.yaml").read_text()


def test_a_read_only_file_is_not_replaced(tmp_path):
    write(path := tmp_path / "kb.kbz", "old")
    path.chmod(0o444)
    with pytest.raises(expert.ExpertError, match="read-only"):
        expert.load("xor").save(path)
    assert path.read_text() == "old"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_a_replaced_file_keeps_its_owner_and_permissions(tmp_path):
    write(path := tmp_path / "t", "old")
    os.chown(path, 1234, 5678)
    path.chmod(0o640)
    write(path, "new")
    status = path.stat()
    assert (path.read_text(), status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == ("new", 1234, 5678, 0o640)


def test_a_pipe_and_a_redirected_stream_are_written_in_place(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write, args=(pipe, "through")).start()
    assert pipe.read_text() == "through" and pipe.is_fifo()
    (tmp_path / "log").write_text("before ")
    with open(tmp_path / "log", "a") as stream:
        write(f"/dev/fd/{stream.fileno()}", "after")
    assert (tmp_path / "log").read_text() == "before after"


@pytest.mark.parametrize("killed_in", ["flush", "fsync"])
def test_a_killed_save_is_cleared_up(tmp_path, killed_in):
    write(path := tmp_path / "t", "old")
    script = f"""
import os, sys
from expert.cases.saving import replacing
os.fsync = lambda _: os.kill(os.getpid(), 9)
with replacing(sys.argv[1]) as stream:
    stream.write(b"new")
    if {killed_in == "flush"}:
        os.fsync(0)
"""
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == -9
    assert path.read_text() == "old" and len(contents(tmp_path)) == (1 if killed_in == "flush" else 2)
    write(path, "newer")
    assert contents(tmp_path) == {"t": b"newer"}


def test_saves_at_the_same_time_do_not_clear_each_other_up(tmp_path):
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda _: write(tmp_path / "t", "same"), range(80)))
    assert contents(tmp_path) == {"t": b"same"}
