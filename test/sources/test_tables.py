import numpy as np
import pytest
from recordings import counting_video

from gwr_ros.errors import InputError
from gwr_ros.sources import open_clips

CLEAN = "file,label,subject,start,end\nclips/a.avi,salut é,s1,0.5,1.5\nclips/a.avi,,s2,,\n"
VECTORS = [[1.5, -2.0, 300.0], [0.25, 4.0, 5.0]]


@pytest.fixture
def read(tmp_path):
    (tmp_path / "clips").mkdir()
    counting_video(tmp_path / "clips/a.avi", 50)

    def read(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return open_clips([tmp_path / "table.csv"])

    return read


def described(clips):
    return [(clip.path, clip.label, clip.subject, clip.start, clip.end) for clip in clips]


def test_a_clean_list(read, tmp_path):
    video = tmp_path / "clips/a.avi"
    assert described(read(CLEAN)) == [(video, "salut é", "s1", 0.5, 1.5), (video, None, "s2", 0, np.inf)]
    assert read(f"file,label\n{video},wave\n")[0].path == video


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_of_spreadsheets(read, encoding):
    assert described(read(CLEAN, encoding)) == described(read(CLEAN))


@pytest.mark.parametrize("label", ["幅阑故蕉", "é", "Ã©", "привет"])
def test_valid_utf8_is_always_read_as_utf8(read, label):
    assert [clip.label for clip in read("file,label\n" + f"clips/a.avi,{label}\n" * 3)] == [label] * 3


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".5", ",5"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace("file,label,subject,start,end", '"File",LABEL,Subject,Start (s),End [s]'),
        CLEAN.replace("0.5,1.5", "0:00.5,1.5 s"),
        "sep=,\nMy clips, second try\n\n" + CLEAN + "# more to come\n",
        ",notes,end,start,label,file,subject\n0,good,1.5,.5,salut é,clips/a.avi,s1\n1,,,,,clips/a.avi,s2",
    ],
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(read, text):
    assert described(read(text)) == described(read(CLEAN))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,label\nclips/a.avi,x\ngone.avi,x\n", r"line 3: .*gone\.avi does not exist"),
        ("file,label\n,wave\n", "line 2: the file name is missing"),
        ("file,label\nclips/a.avi,wave, slowly\n", "line 2: more cells"),
        ('file,label\nclips/a.avi,"wave\nclips/a.avi,bow\n', "quote"),
        ("file,label,start\nclips/a.avi,x,soon\n", "line 2: start must be in seconds"),
        ("file,label,start,end\nclips/a.avi,x,2,1\n", "must come after"),
        ("file,label,start\nclips/a.avi,x,50\n", "lasts 2 s"),
        ("file,label,label\nclips/a.avi,x,y\n", "more than one column named label"),
        ('file,label,end\nclips/a.avi,x,"1,250"\n', "line 2: 1,250 is ambiguous"),
        ("file,label\n", "lists no clips"),
        ("file,label\ntable.csv,x\n", "line 2"),
        ("video,action\nclips/a.avi,x\n", "columns file and label"),
        ("", "columns file and label"),
    ],
)
def test_a_faulty_list_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "1.5,-2,300\n0.25,4,5\n",
        "x,y,z\r\n1.5, -2, 3e2,\r\n\r\n.25, 4, 5,",
        "Joints of take 2\nx;y;z\n1,5;-2;300\n0,25;4,000;5\n",
        "# x y z\n  1.5   -2  300\n 0.25    4    5\n",
        "1,5\t-2\t300\n0,25\t4\t5\n",
        ",x,y,z\n0,1.5,-2,300\n1,0.25,4,5\n",
        ",0,1,2\n0,1.5,-2,300\n1,0.25,4,5\n",
    ],
)
def test_feature_tables(read, text):
    stamps, vectors = read(text)[0].vectors()
    assert (stamps.tolist(), vectors.tolist()) == ([0, 0.1], VECTORS)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3\n4,5\n", "line 2: 2 values"),
        ("1,2,3\n4,,6\n", "line 2: an empty cell"),
        ("1,2o,3\n4,5,6\n", "line 1: '2o' is not a number"),
        ("x,y,z,note\n1,2,3,good\n", "line 2: 'good' is not a number"),
        ("0.5\t2\n1,250\t3\n", "line 2: 1,250 is ambiguous"),
        ("1,2,3\n4,nan,6\n", "vector 2"),
        ("0,1,2\n1.5,2,3\n", "give these columns names"),
    ],
)
def test_a_faulty_feature_table_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_feature_files_must_agree_on_the_order_of_their_columns(read, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    (tmp_path / "b.csv").write_text("Y,X\n2,1\n")
    with pytest.raises(InputError, match="another order"):
        read("file,label\na.csv,sit\nb.csv,walk\n")


def test_a_list_cuts_a_feature_file_without_resampling(read, tmp_path):
    np.save(tmp_path / "joints.npy", np.arange(120).reshape(20, 2, 3))
    (clip,) = read("file,label,start,end\njoints.npy,sit,0.3,0.7\n")
    assert clip.vectors()[1][:, 0].tolist() == [18, 24, 30, 36]
    assert len(open_clips([tmp_path / "joints.npy"], fps=100)[0].vectors()[1]) == 20
    with pytest.raises(InputError, match="feature file"):
        next(clip.frames())


@pytest.mark.parametrize("values", [np.array([{"a": 1}]), np.array(["a"]), np.zeros((0, 3))])
def test_an_npy_without_numbers_is_refused(tmp_path, values):
    np.save(tmp_path / "a.npy", values)
    with pytest.raises(InputError, match=r"a\.npy"):
        open_clips([tmp_path / "a.npy"])


def test_a_list_without_labels_is_read_unless_a_column_may_hold_them(read):
    assert [(clip.label, clip.end) for clip in read("file,end\nclips/a.avi,1\n")] == [(None, 1.0)]
    with pytest.raises(InputError, match="none named `label`"):
        read("file,action\nclips/a.avi,wave\n")
