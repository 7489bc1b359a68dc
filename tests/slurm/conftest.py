import os

import pytest


@pytest.fixture(autouse=True, scope="session")
def only_on_the_test_cluster():
    if not os.environ.get("CROSSEMO_TEST_CLUSTER"):
        pytest.exit("these tests submit and cancel jobs, so they run only by `make test-slurm`", 1)
