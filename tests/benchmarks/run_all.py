"""The benchmarks that need no root, in turn. They take over an hour and an idle machine.

python tests/benchmarks/run_all.py CORPORA
"""

import os
import subprocess
import sys
from pathlib import Path

from measure import ONE_THREAD
from real_corpora import OPEN

HERE = Path(__file__).parent

if __name__ == "__main__":
    corpora = sys.argv[1]
    if missing := [name for name in OPEN if not Path(corpora, name).is_dir()]:
        sys.exit(f"{corpora} lacks {', '.join(missing)}; run `make benchmark CORPORA=FOLDER`")
    on_speech = ["extraction", "study", "released", "reuse", "against_nkululeko"]
    on_speech += ["encoder", "layer_sweep", "predict", "read_corpora"]
    benchmarks = [
        *([name, corpora] for name in on_speech),
        ["fusion"],
        ["learners"],
        *(["scale", case] for case in ("corpora", "rows", "clips", "recording")),
        *(["audio", case] for case in ("recording", "scale")),
    ]
    for name, *arguments in benchmarks:
        print("\n##", name, *arguments, flush=True)
        # nkululeko and the stock calls keep their own choice of threads.
        threads = ONE_THREAD if name == "extraction" else {}
        search = os.pathsep.join([str(HERE.parent), str(HERE.parents[1] / "workflow")])
        environment = os.environ | threads | {"PYTHONPATH": search}
        subprocess.run(
            [sys.executable, HERE / f"{name}.py", *arguments], env=environment, check=True
        )
