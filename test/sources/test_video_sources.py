import pickle
from collections import Counter
from itertools import islice

import cv2
import numpy as np
import pytest
from PIL import Image
from recordings import counting_video, encode, huge_png, levels, tag_rotation, write_video

from gwr_ros.errors import InputError
from gwr_ros.sources import open_clips


def stamps(clip):
    return [frame.stamp for frame in clip.frames()]


@pytest.mark.parametrize("fps", [10, 15, 25, 30, 60])
def test_any_rate_gives_ten_frames_a_second(tmp_path, fps):
    (clip,) = open_clips([counting_video(tmp_path / "a.mp4", 2 * fps, fps)])
    assert stamps(pickle.loads(pickle.dumps(clip)))[:20] == pytest.approx(np.arange(20) / 10, abs=0.51 / fps)
    assert [frame.restart for frame in clip.frames()][:3] == [True, False, False]
    assert clip.duration == pytest.approx(2)


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    video = counting_video(tmp_path / "a.avi", 20, 10)
    assert b"Lavf" in video.read_bytes()
    video.write_bytes(video.read_bytes().replace(b"Lavf", "Süße".encode("cp1252"), 1))
    assert len(stamps(open_clips([video])[0])) == 20


@pytest.mark.parametrize(("rotation", "turns"), [(90, 3), (270, 1), (180, 2)])
def test_a_phone_video_is_upright_and_timed_by_its_stamps(tmp_path, rotation, turns):
    stored = np.zeros((32, 48), np.uint8)
    stored[:16, :16] = 255
    times = [0, 0.02, 0.04, 0.1, 0.2, 0.5, 0.52, 0.6]
    (clip,) = open_clips([tag_rotation(write_video(tmp_path / "a.mov", [stored] * 8, stamps=times), rotation)])
    frame = next(clip.frames())
    assert ((frame.grey > 128) == (np.rot90(stored, turns) > 128)).all()
    assert frame.source_size == frame.grey.shape[::-1]
    assert stamps(clip) == pytest.approx([0, 0.1, 0.2, 0.5, 0.6])


@pytest.mark.parametrize("turns", range(4))
def test_a_mirrored_video_looks_as_in_a_player(tmp_path, turns):
    stored = np.zeros((32, 48), np.uint8)
    stored[:8, :16] = 255
    (clip,) = open_clips([tag_rotation(write_video(tmp_path / "a.mp4", [stored] * 9), 90 * turns, mirrored=True)])
    for frame in clip.frames():
        assert ((frame.grey > 128) == (np.fliplr(np.rot90(stored, -turns)) > 128)).all()


@pytest.mark.parametrize(("rotation", "size"), [(0, (96, 32)), (90, (32, 96))])
def test_wide_pixels_are_made_square(tmp_path, rotation, size):
    video = counting_video(tmp_path / "a.mp4", 3, codec="libx264", **{"x264-params": "sar=2/1"})
    assert next(open_clips([tag_rotation(video, rotation)])[0].frames()).source_size == size


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts", ".h264"])
@pytest.mark.parametrize("key_frame_interval", ["12", "40", "250"])
def test_a_cut_gives_the_same_images_in_every_container(tmp_path, suffix, key_frame_interval):
    counting_video(tmp_path / f"a{suffix}", 60, 10, codec="libx264", g=key_frame_interval, sc_threshold="0")
    (tmp_path / "list.csv").write_text(f"file,label,start,end\na{suffix},wave,3.5,4\n")
    (clip,) = open_clips([tmp_path / "list.csv"])
    assert stamps(clip) == pytest.approx([3.5, 3.6, 3.7, 3.8, 3.9])
    assert levels(clip) == pytest.approx([140, 144, 148, 152, 156], abs=1)


def test_a_truncated_video_is_reported(tmp_path, caplog):
    noise = np.random.default_rng(0).integers(0, 256, (100, 32, 48), np.uint8)
    path = write_video(tmp_path / "a.mkv", list(noise))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 0 < len(stamps(open_clips([path])[0])) < 30
    assert "a.mkv ends after" in caplog.text


def test_an_oversized_video_is_refused_when_it_is_opened(tmp_path):
    (tmp_path / "a.mov").write_bytes(huge_png(9000))
    with pytest.raises(InputError, match=r"a\.mov.*above the limit"):
        open_clips([tmp_path / "a.mov"])


def test_an_oversized_image_within_a_video_is_skipped(tmp_path, caplog):
    small = encode(np.zeros((32, 48), np.uint8))
    (tmp_path / "a.mov").write_bytes(small * 200 + huge_png(9000) + small * 10)
    sizes = {frame.source_size for frame in open_clips([tmp_path / "a.mov"])[0].frames()}
    assert sizes == {(48, 32)}
    assert "skipped 1" in caplog.text


@pytest.mark.parametrize(
    ("name", "content"), [("a.avi", b""), ("a.mp4", b"not a video" * 99), ("a.nfo", b"text\n" * 999)]
)
def test_what_is_not_a_video_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"cannot read .*{name} as a video"):
        open_clips([tmp_path / name])


def test_a_name_is_never_taken_for_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counting_video(tmp_path / "a.avi", 5).rename("concat:12:30.avi")
    assert len(stamps(open_clips(["concat:12:30.avi"])[0])) == 2


def test_a_folder_is_read_in_numeric_order_at_its_rate(tmp_path):
    for level, number in enumerate((1, 2, 10, 11)):
        cv2.imwrite(str(tmp_path / f"{number}.PNG"), np.full((8, 8), level, np.uint8))
    (tmp_path / "._1.png").write_text("left by macOS")
    (tmp_path / "notes.txt").write_text("four images")
    assert levels(open_clips([tmp_path])[0]) == [0, 1, 2, 3]
    assert stamps(open_clips([tmp_path])[0]) == [0, 0.1, 0.2, 0.3]
    assert levels(open_clips([tmp_path], fps=20)[0]) == [0, 2]


def test_images_named_by_their_stamps_are_in_time_order(tmp_path):
    for level, name in enumerate(["1305031102.175304", "1305031102.2", "1305031102.25", "1305031103.05"]):
        cv2.imwrite(str(tmp_path / f"{name}.png"), np.full((8, 8), level, np.uint8))
    assert levels(open_clips([tmp_path])[0]) == [0, 1, 2, 3]


def test_a_photo_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (800, 600)).save(tmp_path / "1.jpg", exif=exif)
    frame = next(open_clips([tmp_path])[0].frames())
    assert (frame.source_size, frame.grey.shape) == ((600, 800), (320, 240))


def test_bad_files_are_all_named_before_any_is_read(tmp_path):
    (tmp_path / "1.jpg").write_text("no picture")
    (tmp_path / "empty").mkdir()
    with pytest.raises(InputError, match=r"1\.jpg is empty or not.*gone\.avi does not exist.*empty holds no"):
        open_clips([tmp_path, tmp_path / "gone.avi", tmp_path / "empty"])


def test_a_webcam_is_read_until_it_is_unplugged(tmp_path, monkeypatch):
    video, real = counting_video(tmp_path / "a.avi", 30), cv2.VideoCapture
    ticks = iter(np.arange(100) / 30)
    monkeypatch.setattr(
        cv2, "VideoCapture", lambda index, _: real(str(video) if index == 2 else str(tmp_path / "none"))
    )
    monkeypatch.setattr("gwr_ros.sources.camera.monotonic", lambda: next(ticks))
    frames = open_clips(["2"])[0].frames()
    assert [frame.grey.mean() for frame in islice(frames, 10)] == pytest.approx(np.arange(10) * 12, abs=3)
    with pytest.raises(InputError, match="camera 2 stopped"):
        list(frames)
    with pytest.raises(InputError, match="cannot open camera 3"):
        open_clips(["/dev/video3"])


def test_the_weizmann_layout_comes_class_after_class(tmp_path):
    for name in ("lena_run2", "eli_wave2", "eli_wave1", "daria_run"):
        counting_video(tmp_path / f"{name}.avi", 3)
    expected = [("run", "daria"), ("run", "lena"), ("wave1", "eli"), ("wave2", "eli")]
    assert [(clip.label, clip.subject) for clip in open_clips([tmp_path])] == expected


def test_loose_videos_and_subfolders_are_unlabelled_clips(tmp_path):
    for name in ("videos", "rooms/10", "rooms/9"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("morning_run.avi", "kitchen.avi"):
        counting_video(tmp_path / "videos" / name, 3)
    for name in ("10", "9"):
        cv2.imwrite(str(tmp_path / "rooms" / name / "1.png"), np.zeros((8, 8), np.uint8))
    clips = open_clips([tmp_path / "videos", tmp_path / "rooms"])
    assert [clip.path.name for clip in clips] == ["kitchen.avi", "morning_run.avi", "9", "10"]
    assert {clip.label for clip in clips} == {None}


def test_the_kth_layout_gives_one_clip_a_sequence(tmp_path):
    (tmp_path / "boxing").mkdir()
    counting_video(tmp_path / "boxing/person02_boxing_d1_uncomp.avi", 60)
    listing = "Test: person02\r\nperson02_boxing_d1\t\tframes\t1-10, 51-55\r\nperson03_boxing_d1\t\tframes\t1-9\r\n"
    (tmp_path / "00sequences.txt").write_text(listing)
    clips = open_clips([tmp_path])
    assert [(clip.label, clip.subject) for clip in clips] == [("boxing", "person02")] * 2
    assert [round(shot.picture.pixels().mean() / 4) for shot in clips[1].events()] == [50, 51, 52, 53, 54]


def test_real_datasets(data):
    weizmann, kth = open_clips([data / "weizmann"]), open_clips([data / "kth_sample"])
    assert list(Counter(clip.label for clip in weizmann).values()) == [9] * 10
    assert list(Counter(clip.subject for clip in weizmann).values()) == [10] * 9
    assert (len(kth), {clip.subject for clip in kth}) == (40, {"person01", "person15"})
    loop = open_clips([data / "scenes/rtabmap_loop"])[0].reader.paths
    assert [path.stem for path in loop] == [str(number) for number in range(1, 85)]
