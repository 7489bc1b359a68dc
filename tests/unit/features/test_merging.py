import numpy as np
import pandas as pd
import pytest

from crossemo.errors import InputError
from crossemo.features import merging
from crossemo.storage import (
    Matrix,
    read_frames,
    read_matrix,
    read_settings,
    write_columns,
    write_features,
    write_matrix,
)


def merged(folder, shards, problems):
    files = [folder / f"{number}.arrow" for number in range(len(shards))]
    for file, rows in zip(files, shards, strict=True):
        values = np.array([[value, -value] for _, value in rows], np.float32).reshape(-1, 2)
        write_matrix(file, Matrix([item for item, _ in rows], ["x", "y"], values))
    write_columns(folder / "c.parquet", {"item": list(problems), "problem": [*problems.values()]})
    blocks = merging.merge_shards(files, folder / "c.parquet", "set")
    write_features(folder / "features.parquet", blocks, {"name": "set"})
    return folder / "features.parquet"


def test_shards_become_one_table_in_the_order_of_ids(tmp_path):
    shards = [[("c", 3), ("007", 1)], [], [("NA", 2), ("bad", 9)]]
    file = merged(tmp_path, shards, {"c": None, "NA": None, "007": None, "bad": "silent"})
    table = pd.read_parquet(file)
    assert table.to_dict("list") == {"item": ["007", "NA", "c"], "x": [1, 2, 3], "y": [-1, -2, -3]}
    assert table["x"].dtype == np.float32
    assert read_settings(file) == {"name": "set"}
    assert read_matrix(tmp_path / "1.arrow").values.shape == (0, 2)


def test_an_items_frames_stay_together_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(merging, "BLOCK_VALUES", 3)
    file = merged(tmp_path, [[("b", 4), ("b", 3)], [("a", 2), ("a", 1)]], {"a": None, "b": None})
    frames = [(item, values[:, 0].tolist()) for item, values in read_frames(file)]
    assert frames == [("a", [2, 1]), ("b", [4, 3])]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([("a", 1)], "b could be read for the audit"),
        ([("a", 1), ("b", np.nan)], "b are not finite"),
    ],
)
def test_no_item_is_dropped_or_filled_in(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        merged(tmp_path, [rows], {"a": None, "b": None})
    assert not (tmp_path / "features.parquet").exists()
