import csv
import gzip
import json
import shutil
import textwrap

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from autotelic import Hypernetwork
from autotelic.errors import InputError
from autotelic.worlds.footage import words
from autotelic.worlds.footage.captions import read_captions
from autotelic.worlds.footage.films import read_sound
from autotelic.worlds.footage.folders import read_items
from autotelic.worlds.footage.sounds import spectrogram
from autotelic.worlds.footage.subtitles import Cue, read_cues
from autotelic.worlds.footage.texts import sentences
from tests.support import reference_data
from tests.worlds.footage.studio import picture_of, shoot, tune_of

PROSE = [
    "Mr. Finch kept bees on the roof of the station, and nobody there had ever minded.",
    "“Are they yours?” asked J. Reed, who had come about the café's drains.",
    "They were!",
    "It rained.",
]
CUES = [Cue("Hello & welcome.", 1, 2.5), Cue("Is it far?", 3, 4), Cue("Not very", 5, 7)]
VTT = """WEBVTT - a title

NOTE made by hand

opening
00:01.000 --> 00:02.500 align:start
<v Ann>Hello &amp;
<b>welcome.</b></v>

NOTE the second

00:05.000 --> 00:07.000
Not <00:06.000>very

question
00:03.000 --> 00:04.000
Is it far?

00:07.000 --> 00:07.500
♪ ♪
"""


def listed(source):
    return [(item.text, item.source) for item in read_items(source)]


@pytest.mark.parametrize("width", [40, 60, 72, 1000])
def test_prose_is_cut_into_sentences_however_it_is_wrapped(width):
    text = f"A TITLE\n\n{textwrap.fill(' '.join(PROSE), width)}\n \n* * *\n"
    assert list(sentences(text)) == ["A TITLE", *PROSE]


def test_a_sentence_on_each_line_stays_so_whether_or_not_it_has_a_stop():
    lines = ["what a very long way it is to the top of the hill", "is it?", "yes", *PROSE, "no"]
    assert list(sentences("\r\n".join(lines))) == lines
    lines = ["Is it?", "It is.", "Oh!", "what a very long way it is to the top of the hill", "Yes."]
    assert list(sentences("\n".join(lines))) == lines


@pytest.mark.parametrize(
    "expected",
    [
        ["It was dark and the rain fell|in torrents, except at times when it was|checked by wind."],
        ["Chapter One", "Alice was very tired of sitting on the|bank.", "She read chapter|twelve"],
        ["the cat sat on the mat all day long", "the dog lay by the door all night", "and why?"],
        ["The cat sat on the mat all day long", "The dog lay by the door all night", "And why?"],
        ["No. 7 was shut on Jan. 3."],
    ],
)
def test_ragged_prose_is_joined_and_an_even_list_is_not(expected):
    text = "\n".join(expected).replace("bank.\n", "bank. ").replace("|", "\n")
    assert list(sentences(text)) == [sentence.replace("|", " ") for sentence in expected]


@pytest.mark.parametrize("text", ["♪ la ♪", "£5", "Noël est prêt à l'été"])
def test_what_is_utf_8_is_never_taken_for_another_encoding(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode())
    assert listed(tmp_path) == [(text, "a")]


def test_linked_folders_and_gzipped_subtitles_are_read_once(tmp_path):
    for name in ("source", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "link").symlink_to(tmp_path / "elsewhere")
    vtt = b"WEBVTT\n\n00:01.000 --> 00:02.000\n\nNOTE empty\n\n00:03.000 --> 00:04.000\nHello\n"
    (tmp_path / "elsewhere" / "a.vtt.gz").write_bytes(gzip.compress(vtt))
    assert listed(tmp_path / "source") == [("Hello", "a")]


@given(st.text() | st.text("ab \n.?'\u02bc½我").map(lambda text: text * 60))
def test_every_sentence_can_be_learned_and_its_words_come_back(text):
    for sentence in sentences(text):
        found = words.split(sentence)
        assert 0 < len(found) <= words.LONGEST
        assert all(word and " " not in word for word in found)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_a_source_and_sources_are_dealt_together(tmp_path, encoding):
    (tmp_path / "j.reed.TXT.gz").write_bytes(gzip.compress("\r\n".join(PROSE).encode(encoding)))
    (tmp_path / "other.txt").write_text("one\ntwo\n")
    for name in ("CREDITS.md", "README.txt", ".DS_Store"):
        (tmp_path / name).write_text("not a source")
    found = listed(tmp_path)
    assert [text for text, source in found if source == "j.reed"] == PROSE
    assert [source for _, source in found] == ["j.reed", "other", "j.reed"] * 2


@pytest.mark.parametrize(
    "files",
    [
        {"0.txt": "A cat,\nasleep\n", "1.png.txt": "a dog"},
        {"captions.csv": 'Pets\nid,caption,file\n7,"A cat, asleep",0.png\n8,a dog,1.png\n'},
        {"captions.csv": "0.png,A cat, asleep\n1.png,a dog\n"},
        {"list.csv": "\ufefffile;size;Text\r\n./0.PNG;L;A cat, asleep\r\n;;\r\n1;S;a dog\r\n"},
        {"captions.txt": "0.png\tA cat, asleep\n1.png\ta dog\n"},
        {"captions.txt": "0.png#0\tA cat, asleep\n1.png#0\ta dog\n"},
        {"0.caption": "A cat, asleep", "1.txt": "a dog", "prices.csv": "what,cost\ntea,low"},
        {"a.csv": 'file,caption,width\n0.png,"A cat, asleep",1\n  \n1.png,a dog,0\n'},
        {"a.csv": 'file, caption, width\n0.png, "A cat, asleep", 64\n1.png, a dog, 64\n'},
        {"a.csv": 'image_id,size,words\n0,large,"A cat, asleep"\n1,small,a dog\n7,1,gone\n'},
        {"0.txt": "A cat, asleep", "1.txt": "a dog", "stock.csv": "id,title\n0,tea\n1,milk\n"},
        {"0.txt": "A cat, asleep", "1.txt": "a dog", "boxes.csv": "0.png,3,4\n1.png,5,6\n"},
        {"captions.json": json.dumps({"0.png": ["A cat, asleep"], "1.png": "a dog\ud83d"})},
        {"captions.json": json.dumps([{"a": "0.png", "b": "A cat, asleep"}]), "1.txt": "a dog"},
        {
            "metadata.jsonl": "\n".join(
                json.dumps({"file_name": f"{i}.png", "text": text})
                for i, text in enumerate(["A cat, asleep", "a dog"])
            )
        },
    ],
)
def test_captions_are_found_where_people_keep_them(tmp_path, files):
    for number in range(2):
        Image.fromarray(picture_of(number)).resize((160, 120), 0).save(tmp_path / f"{number}.png")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    items = read_items(tmp_path)
    assert [(x.text, x.origin) for x in items] == [("A cat, asleep", "0.png"), ("a dog", "1.png")]
    np.testing.assert_array_equal(items[1].scene((80, 60)).picture, picture_of(1))


WORDS = st.sampled_from(["cat", "Café,", "it's", "no;", "12:30", "end.", "a|b", "猫"])
PHRASES = st.lists(WORDS, min_size=1, max_size=5).map(" ".join)


@given(st.lists(PHRASES | PHRASES.map('"{}"'.format), min_size=1), st.sampled_from(",;\t|"))
def test_any_captions_come_back(tmp_path_factory, captions, delimiter):
    path = tmp_path_factory.getbasetemp() / "table.csv"
    rows = [(path.parent / f"{i}.png", caption) for i, caption in enumerate(captions)]
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = [(i + 1, caption, picture.name) for i, (picture, caption) in enumerate(rows)]
        csv.writer(file, delimiter=delimiter).writerows([("id", "caption", "file"), *lines])
    found = read_captions(path, [picture for picture, _ in rows])
    assert [*found] == [(picture, caption.strip(delimiter)) for picture, caption in rows]


@given(
    st.lists(st.tuples(PHRASES, PHRASES), min_size=1, max_size=9),
    st.sampled_from(["00:00:0{},500", "0:0:{}.5", "00:0{}.500", "00:00:0{}:500"]),
    st.sampled_from([" --> ", "-->", " -> "]),
    st.sampled_from(["\n", "\r\n", "\r", "\r\r\n", "\n\n"]),
)
def test_any_subtitles_come_back_however_their_times_are_typed(
    tmp_path_factory, cues, time, arrow, newline
):
    path, lines = tmp_path_factory.getbasetemp() / "typed.srt", []
    for i, cue in enumerate(cues):
        lines += [str(i + 1), time.format(i) + arrow + time.format(i + 1), *cue, ""]
    path.write_bytes(newline.join(lines).encode())
    assert read_cues(path) == [Cue(" ".join(x), i + 0.5, i + 1.5) for i, x in enumerate(cues)]


def test_pictures_of_one_name_get_their_own_captions(tmp_path):
    for part in ("test", "train"):
        (tmp_path / part / "pets").mkdir(parents=True)
        Image.fromarray(picture_of(0)).save(tmp_path / part / "pets" / "1.png")
        (tmp_path / part / "captions.csv").write_text(f"1.png,for {part}")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "more.csv").write_text("test/pets/1.png,more")
    assert {(x.text, x.origin) for x in read_items(tmp_path)} == {
        ("for test", "test/pets/1.png"),
        ("more", "test/pets/1.png"),
        ("for train", "train/pets/1.png"),
    }
    (tmp_path / "notes" / "more.csv").write_text("1.png,either")
    with pytest.raises(InputError, match=r"line 1: 1\.png may be"):
        read_items(tmp_path)


def test_a_video_does_not_take_the_subtitles_of_one_with_a_longer_name(tmp_path):
    for stem in ("film", "film.2"):
        shoot(tmp_path / f"{stem}.mp4", CUES, sound=False)
        (tmp_path / f"{stem}.vtt").write_text(VTT)
    assert len(read_items(tmp_path)) == 2 * len(CUES)
    assert {item.source for item in read_items(tmp_path / "film.mp4")} == {"film"}


def test_pictures_with_no_captions_go_by_their_names(tmp_path, capsys):
    Image.new("RGBA", (1, 300)).save(tmp_path / "clear_glass.png")
    (item,) = read_items(tmp_path)
    assert item.text == "clear glass"
    assert (item.scene((80, 60)).picture == 255).all()
    assert "names are used" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "nothing to learn"),
        ({"a.txt": b" \n...\n"}, "nothing to learn"),
        ({"a.txt": bytes(range(256))}, "a.txt is not text"),
        ({"a.txt.gz": gzip.compress(b"cut short")[:-9]}, "a.txt.gz can't be read"),
        ({"a.png": b"no picture", "a.txt": b"a cat"}, "a.png can't be read"),
        ({"a.png": b"", "a.txt": b"cat " * 201}, "limit of 200 words"),
        ({"a.png": b"", "c.csv": b"a.png,cat\nb.png,dog"}, "line 2: there is no picture b.png"),
        ({"a.txt": "prêt".encode() + b"\xe9"}, "a.txt is UTF-8 only in part"),
        ({"1.png": b"", "stock.csv": b"id,item\n1,tea"}, "stock.csv has no row with a picture"),
        ({"a.png": b"", "c.csv": b"file,text,by\na.png,cat, asleep,Ann"}, "line 2 has more cells"),
        ({"a.png": b"", "c.csv": b'a.png,"cat\na.png,dog'}, "after a.png is not closed"),
        ({"a.png": b"", "c.jsonl": b'{"a": "a.png"}\r{"a"}'}, "line 2, column 5"),
        ({"a.srt": b"1\n00:00:O1,000 --> 00:00:02,000\nHello"}, "a.srt, line 2: '00:00:O1"),
        ({"a.srt": b"word " * 3000}, "line 1 is past the limit of 10,000 characters"),
        ({"a.srt": b"only words"}, "a.srt holds no subtitles"),
        ({"a.mp4": b"no video", "a.vtt": VTT.encode()}, "a.mp4 can't be read"),
    ],
)
def test_a_bad_source_is_refused_by_name(tmp_path, files, message):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_items(tmp_path)


@pytest.mark.parametrize(
    ("name", "codecs"),
    [("a.mp4", ("mpeg4", "aac")), ("a.mkv", ("ffv1", "flac")), ("a.ts", ("libx264", "mp2"))],
)
def test_each_line_of_a_video_gets_its_own_frame_and_sound(tmp_path, name, codecs):
    video, memory = shoot(tmp_path / name, CUES, codecs=codecs), Hypernetwork()
    with pytest.raises(InputError, match=r"has no subtitles: put a\.srt"):
        read_items(video)
    (tmp_path / "a.en.vtt").write_text(VTT)
    assert read_cues(tmp_path / "a.en.vtt") == CUES
    for item in read_items(video):
        memory.learn(item.text, item.source, *item.scene((80, 60)))
    for number, cue in enumerate(CUES):
        quiet = spectrogram(tune_of(number, 66_150, 44_100) / 10, 44_100)
        assert memory.describe(picture_of(number))[0].row == number
        assert memory.describe(sound=quiet)[0].row == number
        assert memory.describe(sound=read_sound(video, cue.start, cue.end))[0].score > 0.9


def test_subtitles_inside_a_silent_video_are_read(tmp_path):
    (tmp_path / "lines.vtt").write_text(VTT)
    plain = shoot(tmp_path / "plain.mkv", CUES, sound=False)
    with av.open(tmp_path / "both.mkv", "w") as both:
        parts = [av.open(path) for path in (plain, tmp_path / "lines.vtt")]
        streams = [both.add_stream_from_template(part.streams[0]) for part in parts]
        for part, stream in zip(parts, streams, strict=True):
            with part:
                for packet in (packet for packet in part.demux() if packet.size):
                    packet.stream = stream
                    both.mux(packet)
    items = read_items(tmp_path / "both.mkv")
    assert [item.text for item in items] == [cue.text for cue in CUES]
    picture, sound = items[1].scene((80, 60))
    assert sound is None
    np.testing.assert_array_equal(picture < 128, picture_of(1) < 128)


@pytest.mark.parametrize(
    ("name", "count", "third"),
    [
        ("sintel.en.srt", 26, "You're a fool for traveling alone, so completely unprepared."),
        ("tears_of_steel.en.srt", 76, "you have your robotics, and I just want"),
        ("tears_of_steel.no.utf16.srt", 76, "jeg vil bare være helt rå i verdensrommet."),
        ("elephants_dream.en.vtt", 89, "...the head-snarlers"),
        ("elephants_dream.descriptions.en.vtt", 63, "elephants dream"),
        ("elephants_dream.merged.en.srt", 152, "elephants dream"),
    ],
)
def test_real_subtitles_load_with_a_video(tmp_path, name, count, third):
    cues = read_cues(shutil.copyfile(reference_data(f"memory/subtitles/{name}"), tmp_path / name))
    shoot(tmp_path / "film.mkv", cues, fps=2, codecs=("mpeg4", "pcm_s16le"))
    items = read_items(tmp_path)
    assert len(items) == count
    assert third in items[2].text
    assert not any(set(item.text) & set("<>{}\ufeff") for item in items)
    picture, sound = items[-1].scene((80, 60))
    assert np.mean((picture < 128) != (picture_of(count - 1) < 128)) < 0.01
    assert sound.any()
