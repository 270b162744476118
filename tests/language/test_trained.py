import io
import json
import os
import pickle
import resource
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import expert
from expert.language import trained
from expert.language.bundled import bundled as files
from expert.language.editing import edited

FORMATS = Path(__file__).parent.parent / "formats"


@pytest.mark.parametrize("version", range(1, trained.FORMAT + 1))
def test_every_released_format_opens_whole(version, cli):
    folder = FORMATS / str(version)
    kb = expert.load(folder / "everything.kbz")
    for case in json.loads((folder / "verdicts.json").read_text()):
        for goal, (value, confidence) in case["decision"].items():
            verdict = kb.decide(case["answers"])[goal].to_dict()
            assert (verdict["value"], verdict["confidence"]) == (
                pytest.approx(value, rel=1e-4) if isinstance(value, float) else value,
                pytest.approx(confidence, abs=1e-4),
            )
        assert kb.consult(case["answers"]).status and kb.explain(case["answers"], "triage").to_dict()
    resumed = cli("consult", folder / "everything.kbz", "--resume", folder / "consultation.json", input=":answers")
    assert "emergency" in resumed.stdout and "pain      unknown" in resumed.stdout and not resumed.stderr


def test_a_file_of_format_1_keeps_its_fingerprint_when_it_is_saved_again():
    kb = expert.load(FORMATS / "1" / "everything.kbz")
    again = expert.loads(kb.to_bytes())
    with zipfile.ZipFile(io.BytesIO(kb.to_bytes())) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    first = json.loads((FORMATS / "1" / "consultation.json").read_text())["fingerprint"]
    assert kb.fingerprint == again.fingerprint == manifest["fingerprint"] == first
    assert manifest["format"] == 2 and again.engine.model == kb.engine.model and again.to_bytes() == kb.to_bytes()


def test_a_source_with_no_cases_has_the_fingerprint_that_format_1_gave_it():
    kb = expert.loads("concept a is a number\nconcept b is one of x, y\nrule r: if a > 1 then b is x\n")
    assert kb.fingerprint == "a4bf97f78503f5a027055afea8f3af76dba87ed763a26430c3b990c737e9a6fa"


@pytest.mark.parametrize("name", ["yaml", "kb"])
def test_a_file_of_format_1_decides_as_it_did_though_its_text_now_reads_otherwise(name):
    folder = Path(__file__).parent / "reread"
    recorded = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    first = expert.load(folder / f"{name}.kbz")
    for kb in (first, expert.loads(first.to_bytes())):
        assert kb.fingerprint == recorded["fingerprint"]
        for answers, values in recorded["cases"]:
            assert {goal: verdict.value for goal, verdict in kb.decide(answers).items()} == values


def arrays_in(training):
    """Found by pickling, which reaches every array wherever it is held."""
    found = []

    class Finder(pickle.Pickler):
        def persistent_id(self, part):
            if isinstance(part, np.ndarray):
                found.append(part)
                return len(found)
            return None

    Finder(io.BytesIO()).dump(training)
    return found


@pytest.mark.parametrize(
    "made",
    [
        lambda: expert.load("city-medical"),
        lambda: expert.load(FORMATS / "1" / "everything.kbz"),
        lambda: pickle.loads(pickle.dumps(expert.load(FORMATS / "1" / "everything.kbz"))),
    ],
    ids=["trained", "loaded", "unpickled"],
)
def test_the_weights_of_a_knowledge_base_are_read_only(made):
    assert {array.flags.writeable for array in arrays_in(made().contents.training)} == {False}


def test_a_trained_file_stands_alone_and_holds_no_case_rows(bundled, tmp_path):
    kb = bundled("city-medical")
    kb.save(tmp_path / "city.kbz")
    again = expert.load(tmp_path / "city.kbz")
    assert again.fingerprint == kb.fingerprint == expert.loads(kb.to_bytes()).fingerprint != bundled("xor").fingerprint
    assert again.consult({"beds": "g"}).to_dict() == kb.consult({"beds": "g"}).to_dict()
    with zipfile.ZipFile(tmp_path / "city.kbz") as archive:
        assert not any(b"made_up_city" in archive.read(name) for name in archive.namelist())


def test_the_shipped_soybean_was_trained_from_the_shipped_source(bundled):
    assert bundled("soybean").contents.source.text == files((".yaml",))["soybean"].read_text()


def test_a_knowledge_base_is_picklable_and_safe_across_threads(bundled):
    kb, cases = bundled("soybean"), [{"date": month} for month in ("may", "june", "july")] * 8
    expected = [kb.consult(case).to_dict() for case in cases]
    again = pickle.loads(pickle.dumps(kb))
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda case: again.consult(case).to_dict(), cases)) == expected
    assert pickle.loads(pickle.dumps(kb.decide(cases[0]))).to_dict() == kb.decide(cases[0]).to_dict()


def rezipped(packed, **changes):
    with (
        zipfile.ZipFile(io.BytesIO(packed)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name in old.namelist():
            new.writestr(name, changes.get(name.partition(".")[0], lambda content: content)(old.read(name)))
    return out.getvalue()


@pytest.mark.parametrize(
    ("harm", "said"),
    [
        (lambda packed: packed[: len(packed) // 2], "truncated"),
        (lambda packed: rezipped(packed, arrays=lambda content: content[::-1]), "altered"),
        (lambda packed: rezipped(packed, expressions=lambda content: content + b" "), "altered"),
        (
            lambda packed: rezipped(packed, manifest=lambda content: content.replace(b'"format": 2', b'"format": 99')),
            "newer release",
        ),
    ],
)
def test_a_harmed_file_is_named_as_such(bundled, harm, said):
    with pytest.raises(expert.ExpertError, match=said):
        expert.loads(harm(bundled("xor").to_bytes()))


def test_weights_that_are_not_finite_are_never_used(bundled):
    contents = bundled("xor").contents
    weights = contents.training.weights["xor"]
    layers = (replace(weights.layers[0], thresholds=np.array([np.nan, 0])), weights.layers[1])
    broken = contents._replace(training=replace(contents.training, weights={"xor": replace(weights, layers=layers)}))
    with pytest.raises(expert.ExpertError, match="not finite"):
        expert.loads(trained.pack(broken, bundled("xor").engine.model))


def capped(*arguments, limit=(resource.RLIMIT_AS, (1 << 30,) * 2)):
    command, environment = (
        [sys.executable, "-B", "-m", "expert", *map(str, arguments)],
        {**os.environ, "OPENBLAS_NUM_THREADS": "1"},
    )
    return subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(*limit),
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
    )


def zip_bomb():
    with (
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("arrays.bin", "w") as member,
    ):
        for _ in range(300):
            member.write(bytes(1_000_000))
    return out.getvalue()


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}, *a{n}]\n" for n in range(30))
WIDE = (
    "concepts: {a: {type: number}, b: {type: number}}\n"
    "networks: {n: {inputs: [a], outputs: [b], hidden: [10000, 10000, 10000]}}"
)


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("aliases.yaml", ALIASES.encode, "aliases written out"),
        ("deep.yaml", lambda: b"a: " + b"[" * 100_000, "nested more than"),
        ("deep.kb", lambda: b"concept a is a number\nconcept b = " + b"-" * 20_000 + b"a", "nested more than"),
        ("large.yaml", lambda: b"#" * 17_000_000, "larger than the limit"),
        ("wide.yaml", WIDE.encode, "weights"),
        ("bomb.kbz", zip_bomb, "unpacks to more than"),
    ],
)
def test_what_is_past_a_limit_is_refused_under_a_cap_on_memory(tmp_path, name, content, said):
    (tmp_path / name).write_bytes(content())
    result = capped("decide", tmp_path / name)
    assert result.returncode == 1 and said in result.stderr and "Traceback" not in result.stderr


def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "old.kbz").write_bytes(b"old")
    result = capped("train", "xor", "-o", tmp_path / "old.kbz", limit=(resource.RLIMIT_FSIZE, (200, 200)))
    assert result.returncode == 1 and "cannot write" in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_killing_a_save_leaves_the_old_file_whole(tmp_path):
    (tmp_path / "old.kbz").write_bytes(b"old")
    dying = "import os, sys, expert; os.fsync = lambda _: os.kill(os.getpid(), 9); expert.load('xor').save(sys.argv[1])"
    assert subprocess.run([sys.executable, "-c", dying, tmp_path / "old.kbz"]).returncode == -9
    assert (tmp_path / "old.kbz").read_bytes() == b"old"


@pytest.mark.parametrize(("where", "value"), [(("title",), 1), (("networks", "xor", "hidden"), [10**12])])
def test_a_forged_file_with_a_right_checksum_is_refused(bundled, tmp_path, where, value):
    contents = bundled("xor").contents
    forged = contents._replace(document=edited(contents.document, {where: value}))
    (tmp_path / "forged.kbz").write_bytes(trained.pack(forged, bundled("xor").engine.model))
    result = capped("decide", tmp_path / "forged.kbz")
    assert result.returncode == 1 and "is damaged" in result.stderr
    assert "wrong type" in result.stderr or "at most" in result.stderr
