import pytest

from mineenv import InputError
from mineenv.support.files import decode_text

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", ["", "\ufeff"], ids=["unmarked", "marked"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
def test_text_reads_the_same_however_it_was_saved(encoding, mark, ending):
    saved = f"{mark}# café 雷{ending}1.{ending}".encode(encoding)
    assert decode_text(saved, "board.txt") == "# café 雷\n1.\n"


def test_text_in_a_legacy_encoding_is_refused_with_the_place():
    with pytest.raises(InputError, match=r"board\.txt is not UTF-8 at byte 5"):
        decode_text("# café\n".encode("cp1252"), "board.txt")
