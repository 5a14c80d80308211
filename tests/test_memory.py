import numpy as np
import pytest

from termsieve.base.memory import Slab, pieces_of, pour


@pytest.mark.parametrize("size", [0, 5, 3_000_001])
def test_pouring_pieces_converts_the_whole(size):
    values = np.arange(size, dtype=np.float32)
    target = np.empty(size, np.int64)
    pieces = pieces_of(values)
    pour(pieces, target)
    assert not pieces
    assert np.array_equal(target, np.arange(size))


def test_arrays_from_a_slab_do_not_overlap():
    slab = Slab(np.int32)
    sizes = [0, 700_000, 700_000, 3, 2_000_000, 10]
    arrays = [slab.take(size) for size in sizes]
    for number, array in enumerate(arrays):
        array[:] = number
    assert [int((array == number).sum()) for number, array in enumerate(arrays)] == sizes
