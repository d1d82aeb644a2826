import pytest

from tests.search.searching import contents, run


@pytest.mark.slow
def test_shards_merge_to_one_run_and_a_damaged_one_is_run_again(book, tmp_path):
    book.write("searches/soups.toml", 'kind = "hunt"\nsoups = 90\nshards = 3\n')
    book.write("searches/more/sand.toml", 'kind = "pile"\ngrains = 99\n')
    run(tmp_path / "whole", "hunt", soups=90)
    run(tmp_path / "whole", "pile", grains=99)
    assert book.run("snakemake", "searches").count("\nsearch: ") == 4
    assert contents(book.root / "catalogue.sqlite") == contents(tmp_path / "whole")
    assert "\nsearch: " not in book.run("snakemake", "searches")
    (book.root / "catalogue.sqlite").unlink()
    shard = min((book.root / ".samebits/searches").glob("*.sqlite"))
    shard.write_bytes(shard.read_bytes()[:-1] + b"!")
    assert book.run("snakemake", "searches").count("\nsearch: ") == 1
    assert contents(book.root / "catalogue.sqlite") == contents(tmp_path / "whole")
    book.write("searches/soups.toml", 'kind = "hunt"\nrule = "B9/X"\n')
    assert "soups.toml: unknown rule" in book.run("snakemake", "searches", status=1)
