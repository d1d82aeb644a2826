import pytest

from tests.search.searching import contents, run


@pytest.mark.slow
def test_shards_are_jobs_of_the_build_and_merge_to_one_run(book, tmp_path):
    book.write("searches/soups.toml", 'kind = "hunt"\nsoups = 90\nshards = 3\n')
    book.write("searches/more/sand.toml", 'kind = "pile"\ngrains = 99\n')
    run(tmp_path / "whole", "hunt", soups=90)
    run(tmp_path / "whole", "pile", grains=99)
    assert book.run("snakemake", "searches").count(": search: ") == 4
    assert contents(book.root / "catalogue.sqlite") == contents(tmp_path / "whole")
    assert ": search: " not in book.run("snakemake", "searches")
    book.write("searches/soups.toml", 'kind = "hunt"\nrule = "B9/X"\n')
    assert "soups.toml: unknown rule" in book.run("snakemake", "searches", status=1)
