import pytest

from exactfair.errors import InputError
from exactfair.files.output import replacing, write_text


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")

    def fail_halfway():
        with replacing(target) as scratch:
            scratch.write_text("half")
            raise InputError("row 3 is bad")

    with pytest.raises(InputError, match="row 3"):
        fail_halfway()
    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_link_and_the_permissions_survive(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(("name", "cause"), [("none/out", "does not exist"), ("", "a folder")])
def test_an_unwritable_path_is_bad_input(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        write_text(tmp_path / name, "text")
