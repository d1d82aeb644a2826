"""Packs that are whole, and packs that are not."""

import hashlib
import json
import random
import re
import shlex
import shutil

import pytest

import samebits
from samebits.search.sharing import receipts
from tests.search.searching import SMALL, contents, run
from tests.support import ROOT, cli

STORED = ROOT / "tests" / "stored" / "searches"


@pytest.fixture
def pack(here):
    """A pack of a hunt, beside a catalogue that has another job."""
    run(here / "theirs", "hunt", soups=20)
    cli("pack", "export", "pack", "--catalogue", "theirs")
    run(here / "catalogue.sqlite", "pile", grains=9)
    return here / "pack"


def rewrite(pack, finds=lambda text: text, manifest=lambda text: text):
    """Edit a pack, and make its hashes right again."""
    keys = json.loads((pack / "manifest.json").read_text())
    for job in keys["jobs"]:
        (pack / job["file"]).write_bytes(data := finds((pack / job["file"]).read_text()).encode())
        job["sha256"] = hashlib.sha256(data).hexdigest()
    (pack / "manifest.json").write_bytes(data := manifest(json.dumps(keys)).encode())
    (pack / "manifest.sha256").write_text(f"{hashlib.sha256(data).hexdigest()}  manifest.json\n")


def refusal(pack, status):
    catalogue = pack.parent / "catalogue.sqlite"
    before = catalogue.read_bytes()
    output = cli("pack", "import", pack, status=status).output
    cli("pack", "import", pack, "--catalogue", "new", status=status)
    assert (catalogue.read_bytes(), (pack.parent / "new").exists()) == (before, False)
    return output


def test_every_kind_goes_through_a_pack_and_gets_a_receipt(here):
    count = sum(len(run(here / "theirs", kind, **keys)) for kind, keys in SMALL.items())
    digest = cli("pack", "export", "pack", "--catalogue", "theirs").stdout.split()[1]
    cli("pack", "import", "pack", "--name", "A laptop", "--receipt", "r.json")
    receipt = json.loads((here / "r.json").read_text())
    wanted = {"manifest": digest, "mode": "sample", "checked": count, "passed": count, "failed": []}
    assert (
        wanted | {"name": "A laptop", "version": samebits.__version__}
    ).items() < receipt.items()
    assert all(receipt[key] for key in ("sample_seed", "pins", "system", "processor", "date"))
    ours, theirs = (
        sorted(row[1:] for row in contents(path)[1]) for path in ("catalogue.sqlite", "theirs")
    )
    assert ours == theirs


def test_an_imported_job_is_taken_once_and_never_stands_in_for_a_local_one(pack):
    rewrite(pack, lambda text: re.sub(r'"count":\d+', '"count":7', text))
    for _ in range(2):
        cli("pack", "import", pack)
    imported = cli("jobs", "report", "--json")
    local = cli("search", "hunt", "--soups", 20, "--json")
    assert json.loads(imported.stdout)["hash"] != json.loads(local.stdout)["hash"]
    assert len(cli("jobs", "list").stdout.splitlines()) == 3
    assert len(list((pack.parent / "receipts").iterdir())) == 2  # each drew a seed


def test_any_changed_byte_is_refused(pack):
    rng = random.Random(0)
    for path in pack.glob("[!.]*"):
        data = path.read_bytes()
        for at in (0, len(data) - 1, *rng.sample(range(len(data)), 6)):
            path.write_bytes(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
            assert "SHA-256" in refusal(pack, 1)
        path.write_bytes(data)


def test_changed_line_ends_are_named(pack):
    path = next(pack.glob("*.jsonl"))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "its line ends or encoding were changed" in refusal(pack, 1)


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"period":2', '"period":4'),
        ("xs6_696", "xs6_697"),
        ("[[0,0],[1,0],", "[[0,0],[2,0],"),
    ],
)
def test_a_wrong_record_under_a_right_manifest(pack, right, wrong):
    rewrite(pack, lambda text: text.replace(right, wrong, 1))
    assert "running them again does not give" in refusal(pack, 1)
    assert len(json.loads(next((pack.parent / "receipts").iterdir()).read_text())["failed"]) == 1


@pytest.mark.parametrize("place", ["finds", "manifest"])
def test_other_geometry(pack, place):
    rewrite(pack, **{place: lambda text: re.sub(r'"[0-9a-f]{32}"', f'"{"0" * 32}"', text, count=1)})
    assert "was made with the geometry 0000" in refusal(pack, 1)


@pytest.mark.parametrize("way", ["up", "absolute", "link"])
def test_a_path_that_leaves_the_folder(pack, way):
    inside = next(pack.glob("*.jsonl"))
    outside = shutil.copy(inside, pack.parent)
    (pack / "link").symlink_to(outside)
    name = {"up": f"../{inside.name}", "absolute": str(outside), "link": "link"}[way]
    rewrite(pack, manifest=lambda text: text.replace(f'"{inside.name}"', json.dumps(name)))
    assert "leaves the pack's folder" in refusal(pack, 2)


def test_a_receipt_replaces_nothing(pack):
    before = contents("catalogue.sqlite")
    for options in (["--receipt", "catalogue.sqlite"], ["--receipt", "a", "--catalogue", "a"]):
        cli("pack", "import", pack, *options, status=2)
    assert contents("catalogue.sqlite") == before


@pytest.mark.parametrize(
    ("edits", "status"),
    [
        ({"finds": lambda text: text.replace('"version":1', '"version":2')}, 2),
        ({"manifest": lambda text: text.replace('"id": "hunt', '"id": "pile')}, 1),
        ({"manifest": lambda text: text.replace('"soups": 20', '"soups": 2000')}, 1),
        ({"manifest": lambda text: text.replace('"format": 1', '"format": 2')}, 2),
    ],
)
def test_a_pack_that_contradicts_itself_or_is_from_a_later_release(pack, edits, status):
    rewrite(pack, **edits)
    assert refusal(pack, status)


def test_a_large_pack_is_sampled_unless_all_is_asked_for(pack, monkeypatch):
    monkeypatch.setattr(receipts, "SAMPLE_SIZE", 3)
    rewrite(pack, lambda text: text.replace("xs6_696", "xs6_697", 1))
    failures = 0
    for seed in range(12):
        result = cli("pack", "verify", pack, "--seed", seed, status=None)
        assert "of the 3 checked" in result.stdout
        failures += result.exit_code
    assert 0 < failures < 12
    cli("pack", "verify", pack, "--all", status=1)


def test_samples_are_even():
    drawn = [number for seed in range(2000) for number in receipts.sample(10, 3, seed)]
    assert all(500 < drawn.count(number) < 700 for number in range(10))
    assert receipts.sample(4, 9, 0) == [0, 1, 2, 3]


def test_what_format_1_stored_still_opens_whole(here):
    assert "passed of the" in cli("pack", "verify", STORED / "format-1", "--all").stdout
    shutil.copy(STORED / "format-1.sqlite", "catalogue.sqlite")
    jobs = json.loads(cli("jobs", "list", "--json").stdout)
    assert [job["state"] for job in jobs] == ["stopped"] * 9  # one of each kind that it had
    for job in jobs:
        cli("jobs", "resume", job["id"])
    cli("pack", "export", "again")
    for path in (STORED / "format-1").glob("*.jsonl"):
        assert (here / "again" / path.name).read_bytes() == path.read_bytes()


def test_the_manuals_commands_run(here):
    text = (ROOT / "docs/manual/searches.md").read_text("utf-8")
    for line in re.search(r"```sh\n(.*?)```", text, re.S)[1].splitlines():
        cli(*shlex.split(line)[1:])
    assert samebits.load("glider.toml").population == 5
    assert (
        samebits.run_search({"kind": "hunt", "soups": 2000}, "other.sqlite")[0]["name"] == "xs4_33"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("search hunt --tiling hat", "never repeats"),
        ("search hunt --rule B03/S23", "come from nothing"),
        ("search hunt --rule Bosco", "cannot take"),
        ("search hunt --soups 0", "soups: expected a whole number >= 1"),
        ("search hunt --tiling hex --symmetry D8_1", "Valid: C1, C2_1, C2_2, C3_1"),
        ("search collide --objects xp2_33 --objects xq4_153", "would start xs4_"),
        ("search hunt --shard 3/2", "--shard takes I/N"),
        ("search pile --shard 1/2", "has no shards"),
        ("search census --rules B3/Q[12]", "B3/Q: "),
        ("search census --rules W30", "draws one picture"),
        ("search evolve --cells 64 --tiling k3-017", "no room to travel"),
        ("search bounded --cells 64", "does not fit"),
        ("search ants --colours 4 --states 4", "give samples"),
        ("search ants --rules Life", "must be ants"),
        ("search collide --objects xs4_33 --objects xp2_7", "one must be a ship"),
        ("search collide --objects xs4_33 --objects glider", "not the name of an object"),
        ("search collide --objects xs4_33 --objects xq4_152", "does not recur"),
        ("search mover --tiling hex", "needs an aperiodic tiling"),
        ("jobs list", "there is no catalogue"),
        ("pack verify .", "manifest.sha256: cannot be read"),
    ],
)
def test_bad_input_is_named_and_makes_no_catalogue(line, message, here):
    assert message in cli(*line.split(), status=2).output
    assert not list(here.iterdir())


def test_another_file_is_never_taken_for_a_catalogue(here):
    (here / "notes.txt").write_text("mine, " * 50)
    assert "not a database" in cli("search", "pile", "--catalogue", "notes.txt", status=2).output
    assert (here / "notes.txt").read_text() == "mine, " * 50


def test_a_search_file_as_people_type_it(here):
    (here / "a.toml").write_bytes(
        b'\xef\xbb\xbf\r\nKind = "Hunt"\r\nSoups = 5\r\nRule = "life"\r\nSHARDS = 2\r\n'
    )
    assert cli("search", "file", "a.toml").stdout == cli("search", "hunt", "--soups", 5).stdout
    (here / "a.toml").write_text('kind = "hunt"\nsoup = 5')
    assert (
        "a.toml: unknown key 'soup'. Did you mean 'soups'?"
        in cli("search", "file", "a.toml", status=2).output
    )
