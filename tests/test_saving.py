"""A file that we write replaces the old one only when it is whole."""

import io
import os
import resource
import stat
from contextlib import contextmanager
from pathlib import Path

import pytest

import crowdprior
from crowdprior.errors import FileProblem
from crowdprior.saving import replacing, write_together, write_whole
from crowdprior_cli.results import RESULTS, save_results
from harness.running import small_study, study_files

BUNDLE = Path(__file__).parent / "priors" / "format1.zip"


@contextmanager
def room_for(size):
    """Have a write fail once its file is this large, as it does on a full disk."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def held(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_a_bundle_outlives_a_save_that_finds_no_room(tmp_path):
    priors = crowdprior.load(BUNDLE)
    priors.save(tmp_path / "kept.zip")
    before = held(tmp_path)
    for name in ("kept.zip", "new.zip"):
        with pytest.raises(FileProblem, match=f"{name} was not written"), room_for(1000):
            priors.save(tmp_path / name)
    assert held(tmp_path) == before


def test_earlier_results_and_a_figure_outlive_new_ones_that_find_no_room(tmp_path):
    files = study_files(small_study()).values()
    priors = crowdprior.fit(*(io.BytesIO(content) for _, content in files), progress=False)
    figure = priors.plot()
    for name in (*RESULTS, "figure.pdf"):
        (tmp_path / name).write_bytes(b"old")
    before = held(tmp_path)
    # Enough for the first of the files.
    with pytest.raises(FileProblem), room_for(len(priors.export("priors.csv"))):
        save_results(priors, tmp_path, overwrite=True)
    with pytest.raises(FileProblem), room_for(1000):
        figure.savefig(tmp_path / "figure.pdf")
    assert held(tmp_path) == before
    figure.savefig(tmp_path / "figure.pdf")
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("too_large", ["a", "b", "c"])
def test_files_that_belong_together_are_replaced_together(tmp_path, too_large):
    write_together({tmp_path / name: b"old" for name in "abc"})
    new = {tmp_path / name: b"new" * (1000 if name == too_large else 1) for name in "abc"}
    with pytest.raises(FileProblem, match=f"/{too_large} was not written"), room_for(1000):
        write_together(new)
    assert held(tmp_path) == dict.fromkeys("abc", b"old")
    write_together(new)
    assert held(tmp_path) == {file.name: content for file, content in new.items()}


def test_an_interruption_leaves_nothing(tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "new"):
        raise KeyboardInterrupt
    assert not held(tmp_path)


def test_a_file_keeps_its_mode_and_its_links_and_a_new_one_has_the_usual_mode(tmp_path):
    file, link, usual = tmp_path / "file", tmp_path / "link", tmp_path / "usual"
    usual.touch()
    write_whole(file, b"old")
    assert file.stat().st_mode == usual.stat().st_mode
    file.chmod(0o640)
    link.symlink_to(file)
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_bytes(), stat.S_IMODE(file.stat().st_mode)) == (True, b"new", 0o640)


def test_a_pipe_is_written_to_and_stays_a_pipe(tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_whole(pipe, b"through")
    assert (os.read(reader, 100), pipe.is_fifo()) == (b"through", True)
    os.close(reader)


def test_a_missing_folder_or_a_folder_in_the_way_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent/file was not written"):
        write_whole(tmp_path / "absent" / "file", b"")
    with pytest.raises(FileProblem, match="Is a directory"):
        write_whole(tmp_path, b"")
