"""What a run takes of its machine: cores, a GPU, the model hub and the home folder."""

import hashlib
import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from crossemo.provenance import PROJECT
from harness import tiny_encoder, tiny_study

COMMIT = "c0" * 20


def most_at_once(study, rule, *arguments):
    """Run, and count the rule's unfinished folders meanwhile."""
    most = 0
    with study.start(*arguments, stdout=None) as driver:
        while driver.poll() is None:
            most = max(most, len(list(study.folder.glob(f"results/work/{rule}/.*"))))
            time.sleep(0.005)
    assert driver.returncode == 0
    return most


@pytest.mark.parametrize(
    ("options", "shards"),
    [
        (["--cores=2"], 6),
        (["--jobs=4"], 12),
        (["--cores=4", f"--profile={PROJECT / 'profiles/slurm'}"], 4),
    ],
)
def test_shards_suit_the_cores_or_the_cluster(tmp_path, options, shards):
    study = tiny_study(tmp_path, corpora=["a"], features="egemaps", training=["within"])
    rows = [f"{n}.wav,0,29,s{n % 7},{('anger', 'calm')[n % 2]}\n" for n in range(1000)]
    (tmp_path / "a/labels.csv").write_text("file,start,end,speaker,emotion\n" + "".join(rows))
    assert study.counts("features", *options)["extract_features"] == shards


def test_only_the_default_cache_needs_the_home_folder(tmp_path):
    study = tiny_study(tmp_path)
    study.env = {"HOME": str(tmp_path / "a/labels.csv/home"), "XDG_CACHE_HOME": ""}
    study.run("corpora")
    study.config["cache"] = None
    printed = study.run(succeeds=False).splitlines()
    assert len(printed) <= 2
    assert (
        "home/.cache/crossemo cannot be written; name another folder under `cache`" in printed[-1]
    )


@pytest.fixture
def hub(tmp_path):
    """Serves a model without safetensors, and notes for each request whether extraction began."""
    files = {file.name: file.read_bytes() for file in tiny_encoder(tmp_path / "hub").iterdir()}
    listed = [
        {"type": "file", "path": name, "rfilename": name, "size": len(data), "oid": name}
        for name, data in files.items()
    ]
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(any(tmp_path.glob("results/logs/extract_*/*.log")))
            path = self.path.partition("?")[0]
            about = listed if "/tree/" in path else {"id": "a/b", "sha": COMMIT, "siblings": listed}
            api = path.startswith("/api/")
            body = json.dumps(about).encode() if api else files.get(path.rpartition("/")[2], b"")
            self.send_response(200 if body else 404)
            self.send_header("X-Repo-Commit", COMMIT)
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


@pytest.mark.embeddings
def test_one_encoder_at_a_time_has_the_gpu_and_none_asks_the_hub(tmp_path, hub):
    address, asked = hub
    fakes = tmp_path / "fakes"
    (fakes / "torch-2.13.0.dist-info").mkdir(parents=True)
    (fakes / "torch-2.13.0.dist-info/METADATA").write_text("Name: torch\nVersion: 2.13.0\n")
    (fakes / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: fake'\n")
    (fakes / "nvidia-smi").chmod(0o755)
    study = tiny_study(tmp_path, features="a/b")
    study.env = {
        name: os.pathsep.join([str(fakes), os.environ.get(name, "")])
        for name in ("PATH", "PYTHONPATH")
    } | {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "models"), "NO_PROXY": "127.0.0.1"}
    assert most_at_once(study, "extract_on_gpu", "features", "--cores=2") == 1
    assert len(list(tmp_path.glob("results/work/extract_on_gpu/*"))) == 2
    assert asked
    assert not any(asked)
