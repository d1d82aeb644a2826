import http.client
import json
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import samebits
from tests.models.walker import SCENE, Folder, scene, source
from tests.support import ROOT, cli, run_json, soup


@contextmanager
def serving(root, *options):
    command = [sys.executable, "-m", "samebits", "serve", "--port", "0", *options]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        address = urlsplit(server.stdout.readline().split()[-1])
        assert address.hostname == "127.0.0.1"

        def post(body, **headers):
            data = body if isinstance(body, bytes) else json.dumps(body)
            with closing(http.client.HTTPConnection(address.netloc, timeout=120)) as link:
                link.request(
                    "POST", "/replay", data, {"Content-Type": "application/json"} | headers
                )
                text = (response := link.getresponse()).read()
                return response.status, json.loads(text) if text.startswith(b"{") else text

        try:
            yield post
        finally:
            server.terminate()


@pytest.fixture
def post(folder, request):
    folder.plant(
        step="while self.stride == 99: pass\n            bytearray((self.stride == 98) << 32)"
    )
    Path("models/secret.py").write_text("open('ran', 'w')\n" + source())
    samebits.load("scene.toml").result  # noqa: B018 (so that no replay has to compile)
    seconds = getattr(request, "param", "100")
    options = "--model", "walker:Walker", "--max-seconds", seconds, "--max-bytes", "50000"
    with serving(folder.root, *options) as post:
        yield post


def test_true_claims_match_and_forged_ones_do_not(post):
    claim = run_json("scene.toml")
    status, answer = post({"scene": SCENE, "claim": claim})
    assert (status, answer["verdict"], answer["result"]["decisions"]) == (
        200,
        "match",
        "reproduced",
    )
    assert answer["versions"] == {"samebits": samebits.__version__, "models": claim["models"]}

    log = list(samebits.load("scene.toml").log())
    for entry in log[4:]:
        entry["decision"] = not entry["decision"]
    wrong = post({"scene": scene(), "claim": log})[1]["mismatch"]
    assert (wrong["generation"], wrong["field"]) == (5, "decision")

    claim["measures"]["time"] = 9
    answer = post({"scene": SCENE, "claim": claim})[1]
    wrong = {"generation": 8, "field": "measures.time", "claimed": 9, "replayed": 8}
    assert (answer["verdict"], answer["mismatch"]) == ("mismatch", wrong)

    invented = {"measures": {"nosuch": "absent"}}
    assert post({"scene": SCENE, "claim": invented})[1]["verdict"] == "mismatch"

    samebits.load("scene.toml").act(0.5).save("run.json")
    answer = post({"scene": json.loads(Path("run.json").read_text())})[1]
    assert (answer["verdict"], answer["result"]["decisions"]) == ("sealed", "sealed")


@pytest.mark.slow
@pytest.mark.parametrize("post", ["5"], indirect=True)
def test_it_refuses_and_keeps_serving(post):
    Path("glider.rle").write_text("bo$2bo$3o!")
    claim, life = {"hash": "0" * 16}, {"tiling": {}, "automata": [soup()]}
    pattern = {"tiling": {}, "automata": [{"start": {"pattern": "glider.rle"}}]}
    for keys, status, words in [
        (scene(10**7), 413, "10,000,000 steps"),
        (
            scene(0, sweep={"replications": 10**6, "vary": [{"key": "seed", "range": [1, 2]}]}),
            400,
            "limits",
        ),
        (life | {"tiling": {"size": [9000, 9000]}}, 413, "more cells"),
        (scene(model={"parameters": {"stride": 99}}), 413, "limit of 5 s"),
        *[(scene(model={"parameters": {"stride": 98}}), 413, "MiB")] * (sys.platform == "linux"),
        (scene(title="a" * 60_000), 413, "50,000 bytes"),
        (pattern, 400, "cannot name a file"),
        (scene(figure={"panels": [{"scene": "scene.toml"}]}), 400, "cannot name a file"),
        (scene(model={"name": "models/secret.py"}), 400, "never a path"),
        (scene(model={"name": "secret:Walker"}), 403, "not listed"),
        (
            scene(sweep={"vary": [{"key": "model.name", "values": ["secret:Walker"]}]}),
            403,
            "listed",
        ),
    ]:
        found, answer = post({"scene": keys, "claim": claim})
        assert (found, words in answer["error"]) == (status, True), answer
    assert not Path("ran").exists()
    assert post(b"{")[0] == post({"scene": scene(), "claim": {"generation": 8}})[0] == 400
    assert post({"scene": scene(), "claim": claim | {"eggs": 99}})[0] == 400
    assert post(b"{}", **{"Content-Type": "text/plain"})[0] == 415
    assert post(b"{}", Host="elsewhere.invalid")[0] == 400
    assert post({"scene": life, "claim": samebits.load(life).result})[1]["verdict"] == "match"
    Path("models/walker.py").write_text(source())
    assert post({"scene": scene(), "claim": claim})[0] == 503


@pytest.mark.thorough
def test_no_part_of_a_sweep_or_a_record_goes_unchecked(post):
    claim = json.loads(
        cli("sweep", "scene.toml", "--replications", 2, "--json", "--save", "a.json").stdout
    )
    saved = json.loads(Path("a.json").read_text())
    assert post({"scene": saved, "claim": claim})[1]["verdict"] == "match"
    claim["arms"][0]["runs"][1]["measures"]["x"] = 999
    assert (
        post({"scene": saved, "claim": claim})[1]["mismatch"]["field"]
        == "arms[0].runs[1].measures.x"
    )
    saved["record"]["outcome"]["models"]["walker:Walker"]["source"] = "0" * 64
    assert post({"scene": saved})[1]["mismatch"]["field"] == "models.walker:Walker.source"
    assert post({"scene": scene(), "claim": {"population": 0}})[0] == 400


def test_it_does_not_start_on_a_model_that_is_off_its_lock(here):
    folder = Folder(here)
    cli("pins", "lock", "walker:Walker")
    folder.plant(top="# edited")
    assert "walker.py has changed" in cli("serve", "--model", "walker:Walker", status=1).output


@pytest.mark.slow
def test_the_foraging_baseline_is_graded_by_the_server(here):
    shutil.copytree(ROOT / "models", "models")
    shutil.copytree(ROOT / "pins" / "models", "pins/models")
    text = (ROOT / "docs_scenes" / "foraging" / "baseline.toml").read_text()
    pin = tomllib.loads((ROOT / "pins" / "figures" / "foraging" / "baseline.toml").read_text())
    requests = [{"scene": text, "claim": {"hash": pin["states"]["600"]}}]
    for brain in ("wanderer", "reflex", "planner"):
        keys = {"model": {"name": "foraging:Foraging", "parameters": {"brain": brain}}, "seed": 20}
        world = samebits.load(keys)
        ends = [world.step(200).result for _ in range(3)]
        claims = [{key: end[key] for key in ("generation", "measures", "log_hash")} for end in ends]
        requests.append({"scene": keys | {"commands": [{"step": 600}]}, "claim": claims})
    with serving(here, "--model", "foraging:Foraging") as post, ThreadPoolExecutor(2) as pool:
        assert [answer["verdict"] for _, answer in pool.map(post, requests)] == ["match"] * 4
