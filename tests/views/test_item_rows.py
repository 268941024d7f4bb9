import pandas as pd
import pytest

import explorer
from explorer.errors import UserError


def test_an_items_rows_have_the_files_columns(tmp_path):
    lines = [f'{a},{b},"-1,{a}{b}0.5",00{a},={b},{a}' for a in range(6) for b in range(a)]
    path = tmp_path / "log.csv"
    path.write_text("\n".join(["from,to,amount,branch,memo,n", *lines, "8,9,1.5,001,x,1"]))
    summary = explorer.summarize(path)
    rows = summary.rows(0)
    assert len(rows) == 15
    assert rows.iloc[0].tolist() == [1, 0, -1100.5, "001", "=0", 1]
    summary.save(tmp_path / "first.rows.csv", rank=1)
    written = pd.read_csv(tmp_path / "first.rows.csv", dtype=str)
    assert written.iloc[0].tolist() == ["1", "0", "-1,100.5", "001", "'=0", "1"]
    assert (list(written), len(written)) == (list(rows), 15)
    with pytest.raises(UserError, match="which item"):
        summary.save(tmp_path / "first.rows.csv")
    for of_item in (summary.rows, summary.inside, summary.evidence):
        with pytest.raises(UserError, match="no item 7"):
            of_item(7)
