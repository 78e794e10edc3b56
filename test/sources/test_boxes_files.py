import pytest

from gwr_ros.errors import InputError
from gwr_ros.frames import Detection
from gwr_ros.sources.boxes import read_boxes

CLEAN = "1,-1,10,20,30.5,40,0.9,-1,-1,-1\n6,7,11,21,31,41,0.5,-1,-1,-1\n6,-1,1,2,3,4,0.4,-1,-1,-1\n"


def read(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "boxes.txt"
    path.write_bytes(text.encode(encoding))
    return read_boxes(path)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace(",", " "), "utf-8"),
        (CLEAN.replace(",", ", "), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        ("#boxes\nframe,id,left,top,width,height,score\n\n" + CLEAN, "utf-8"),
        (CLEAN.replace("6,7", "6.0e+00,7.0"), "utf-8"),
    ],
)
def test_boxes_are_read_however_they_were_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == {
        1: (Detection((10, 20, 30.5, 40), 0.9),),
        6: (Detection((11, 21, 31, 41), 0.5, "7"), Detection((1, 2, 3, 4), 0.4)),
    }


def test_an_empty_file_has_nobody(tmp_path):
    assert read(tmp_path, "") == {}


@pytest.mark.parametrize(
    ("line", "cause"),
    [("3,-1,10,20", "expected the numbers"), ("3,-1,a,b,c,d,1", "expected the numbers"), ("0,-1,1,2,3,4,1", "from 1")],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    with pytest.raises(InputError, match=f"boxes.txt, line 4: .*{cause}"):
        read(tmp_path, CLEAN + line)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read the boxes file .*none\.txt"):
        read_boxes(tmp_path / "none.txt")
