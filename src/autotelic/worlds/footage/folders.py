"""Listing what there is to learn in a file or a folder."""

import hashlib
import os
import sys
from collections import defaultdict
from functools import partial
from itertools import chain, product
from pathlib import Path

import regex

from autotelic.errors import InputError
from autotelic.files import read_text, walk
from autotelic.worlds.footage import MEGABYTES, stills, subtitles, words
from autotelic.worlds.footage.captions import is_table, read_captions
from autotelic.worlds.footage.items import Item, dealt
from autotelic.worlds.footage.texts import pieces, sentences
from autotelic.worlds.pictures import SUFFIXES, check_picture

_TEXTS, _MARKDOWN = ("", ".txt", ".text", ".gz"), (".md", ".markdown")
_VIDEOS = (".mp4", ".m4v", ".mkv", ".mov", ".webm", ".avi", ".mpg", ".mpeg", ".ogv", ".ts", ".wmv")
_ABOUT = regex.compile(r"(?i)(.*\.)?(readme|credits|licen[cs]e|copying)(\.\w+)?")
_EXTENSIONS = regex.compile(r"(?i)(\.(txt|text|md|markdown|srt|vtt|gz))+$")
_MOST_FILES = 200_000


def read_items(source: Path) -> list[Item]:
    """Return the items in a file, or in a folder and all below it, dealt together.

    Raises:
        InputError: There is nothing to learn, or a file is damaged.
    """
    if not source.is_file() and not source.is_dir():
        raise InputError(f"memory.source={source} is not a file or a folder")
    files = _files(source) if source.is_dir() else [source]
    groups, used = _films(_ending(files, _VIDEOS), source.is_dir())
    pictures, listed = _pictures(files, source if source.is_dir() else source.parent)
    rest = [file for file in files if file not in used and file not in listed]
    for file in (scripts := _ending(rest, subtitles.SUFFIXES)):
        groups.append([Item(cue.text, _name(file)) for cue in subtitles.read_cues(file)])
    rest = sorted(set(rest) - set(scripts), key=str)
    for file in _ending(rest, _TEXTS) or ([] if groups or pictures else _ending(rest, _MARKDOWN)):
        name = _name(file)
        groups.append([Item(sentence, name) for sentence in sentences(read_text(file, MEGABYTES))])
    if not (items := dealt([*groups, pictures])):
        raise InputError(
            f"memory.source={source} has nothing to learn: no words in .txt, .gz, .md, .srt or "
            ".vtt files, no pictures and no video"
        )
    return items


def _files(folder: Path) -> list[Path]:
    found = []
    for file in walk(folder):
        *folders, name = file.parts[len(folder.parts) :]
        if not _ABOUT.fullmatch(name) and not any(x.startswith("__") for x in folders):
            found.append(file)
        if len(found) > _MOST_FILES:
            raise InputError(f"memory.source={folder} is past the limit of {_MOST_FILES:,} files")
    return sorted(found, key=str)


def _ending(files: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [
        file
        for file in files
        if file.suffix.lower() in suffixes or "".join(file.suffixes[-2:]).lower() in suffixes
    ]


def _name(file: Path) -> str:
    return _legible(_EXTENSIONS.sub("", file.name))


def _legible(name: object) -> str:
    return os.fsencode(str(name)).decode(errors="replace")


def _films(videos: list[Path], alone: bool) -> tuple[list[list[Item]], set[Path]]:
    """Return the items of each track of each video, and the files of subtitles that were used."""
    groups, used = [], set()
    for video in videos:
        from autotelic.worlds.footage import films

        neighbours = sorted(video.parent.glob("[!.]*"))
        beside = _ending(neighbours, subtitles.SUFFIXES)
        stem, *stems = (f"{x.stem.lower()}." for x in (video, *_ending(neighbours, _VIDEOS)))
        longer = tuple(x for x in stems if len(x) > len(stem))  # Not film.2.srt, for film.mp4.
        own = [x for x in beside if x.name.lower().startswith(stem)]
        own = [x for x in own if not x.name.lower().startswith(longer)]
        own = own or (beside if alone and len(videos) == 1 else [])
        tracks = [(_name(file), subtitles.read_cues(file)) for file in own]
        for name, cues in tracks or [(_legible(video.stem), films.embedded_cues(video))]:
            if not cues:
                raise InputError(
                    f"{video} has no subtitles: put {video.stem}.srt or {video.stem}.vtt beside it"
                )
            groups.append(films.film_items(video, cues, name))
        used |= set(own)
    return groups, used


def _pictures(files: list[Path], root: Path) -> tuple[list[Item], set[Path]]:
    """Return the items of the pictures, and the files that hold their captions."""
    pictures, texts = _ending(files, SUFFIXES), {str(x).lower(): x for x in files}
    captions: dict[Path, list[str]] = defaultdict(list)
    tables = list(filter(is_table, files)) if pictures else []
    rows, used = {table: list(read_captions(table, pictures)) for table in tables}, set(tables)
    for picture, caption in chain(*rows.values()):
        captions[picture].append(caption)
    for picture in pictures:
        for stem, suffix in product((picture.with_suffix(""), picture), (".txt", ".caption")):
            if file := texts.get(f"{stem}{suffix}".lower()):
                captions[picture].append(read_text(file, MEGABYTES))
                used.add(file)
    notes = []
    for table in (table for table in tables if not rows[table]):
        problem = f"{table} has no row with a picture's file name and its caption"
        if not captions:
            raise InputError(problem)
        notes.append(f"{problem}, and is left out.")
    if pictures and not used and len(pictures) > len(_ending(files, _TEXTS + _VIDEOS)):
        notes.append(f"{root} has no captions, so the pictures' names are used.")
        captions |= {picture: [_legible(picture.stem).replace("_", " ")] for picture in pictures}
    items = [item for x in pictures for item in _captioned(x, captions[x], root)]
    if bare := [picture for picture in pictures if not any(map(pieces, captions[picture]))]:
        notes.append(f"Pictures left out for lack of a caption: {len(bare)}, such as {bare[0]}")
    if unread := _ending(files, (".heic", ".heif")):
        notes.append(f"Pictures left out until saved as JPEG: {len(unread)}, such as {unread[0]}")
    for note in notes:
        print(note, file=sys.stderr)
    return items, used


def _captioned(picture: Path, captions: list[str], root: Path) -> list[Item]:
    texts = [pieces(" ".join(caption.split())) for caption in captions]
    if any(len(parts) > 1 for parts in texts):
        raise InputError(f"the caption of {picture} is past the limit of {words.LONGEST} words")
    if not any(texts):
        return []
    check_picture(picture)
    source, origin = _legible(picture.parent.name), _legible(picture.relative_to(root))
    # Names recur in other folders, and an origin changes with the root.
    content, read = _digest(picture.read_bytes()), partial(stills.read_scene, picture)
    return [
        Item(text, source, origin, read, _digest(f"{content} {text}".encode()))
        for text in chain(*texts)
    ]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
