import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from epiclock.errors import InputError
from epiclock.io.chain import lift, read_chains
from epiclock.io.sites import Sites

SIZE = 200
BLOCKS = st.lists(st.tuples(st.integers(1, 9), st.integers(0, 5), st.integers(0, 5)), max_size=6)


@given(BLOCKS, st.sampled_from("+-"))
def test_lifting_agrees_with_walking_the_chain(tmp_path_factory, blocks, strand):
    images, source, image = {}, 10, 20
    for length, gap, image_gap in [*blocks, (4, 0, 0)]:
        for step in range(1, length + 1):
            images[source + step] = image + step if strand == "+" else SIZE + 1 - image - step
        source, image = source + length + gap, image + length + image_gap
    path = tmp_path_factory.mktemp("chain") / "x.chain"
    body = "".join("{}\t{}\t{}\n".format(*block) for block in blocks)
    path.write_text(
        f"#note\nchain 5 1 {SIZE} + 10 {source} X {SIZE} {strand} 20 {image} 1\n{body}4\n"
    )
    chains, sites = read_chains(path), Sites(("chr1",), np.arange(1, SIZE + 1))

    lifted = lift(sites, chains, pooled=False)
    assert lifted.chromosomes == ("chrX",)
    assert lifted.positions.tolist() == [images.get(at, 0) for at in range(1, SIZE + 1)]
    back = lift(Sites(("chrX",), np.sort(list(images.values()))), [chains[0].inverted()], False)
    assert back.positions.tolist() == sorted(images, key=images.get)
    # The CpG at 11 and 12 is named by whichever base is its C in the other build.
    if 12 in images and abs(images[12] - images[11]) == 1:
        assert lift(sites, chains, pooled=True).positions[10] == min(images[11], images[12])


@pytest.mark.parametrize("text", ["", "chr1\t5\n", "chain 5 1 99 + 0 50 1 99 + 0 50 1\n10 2 2\n3"])
def test_a_damaged_chain_is_refused(tmp_path, text):
    (tmp_path / "x.chain").write_text(text)
    with pytest.raises(InputError, match="not a chain file"):
        read_chains(tmp_path / "x.chain")
