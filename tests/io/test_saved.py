"""Saved files: those of earlier releases load, and damaged ones are refused."""

import io
import json
import pickle
import runpy
import zipfile
from pathlib import Path

import numpy as np
import pytest
from catalogue import MODELS, assert_same_scores, name_of, random_network
from scipy import sparse

import kronlink as kl
from kronlink.models import archive

SAVED = Path(__file__).parent / "saved"
KEPT = sorted(SAVED.glob("format-*/*.kronlink"))
MANIFEST = "kronlink.json"


@pytest.fixture
def model():
    return kl.baselines.Degree().fit(random_network("bipartite", size=8, density=0.4))


@pytest.fixture
def path(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def members_of(path):
    with zipfile.ZipFile(path) as file:
        return {name: file.read(name) for name in file.namelist()}


def rezip(path, changes, seal=True, compression=zipfile.ZIP_STORED):
    """Zip the members again in another order. `seal` renews the checksum, to reach later checks."""
    members = members_of(path) | changes
    checksum = members.pop("checksum")
    with zipfile.ZipFile(path, "w", compression) as file:
        for name in reversed(members):
            file.writestr(name, members[name])
        file.writestr("checksum", archive._checksum(file) if seal else checksum)


def edited(path, old, new):
    text = members_of(path)[MANIFEST].decode()
    assert old in text
    return {MANIFEST: text.replace(old, new)}


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def assert_refused(path, reason="not a saved kronlink model, or is truncated or damaged"):
    with pytest.raises(ValueError, match=reason) as refusal:
        kl.load(path)
    assert str(path) in str(refusal.value)


@pytest.mark.parametrize("kept", KEPT, ids=lambda kept: f"{kept.parent.name}-{kept.stem}")
def test_a_kept_file_gives_the_answers_that_it_gave(kept):
    answers = runpy.run_path(str(SAVED / "keep.py"))["answers"](kl.load(kept))
    expected = json.loads(kept.with_suffix(".json").read_text())
    assert list(answers) == list(expected)
    for key in expected:
        if key.endswith("scores"):
            assert_same_scores(answers[key], expected[key])
        else:
            assert answers[key] == expected[key]


def test_every_model_has_a_kept_file():
    current = [kept for kept in KEPT if kept.parent.name == f"format-{archive.FORMAT_VERSION}"]
    missing = set(map(name_of, MODELS)) - {kept.stem for kept in current}
    assert not missing, "run python tests/io/saved/keep.py"


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_array])
def test_an_array_that_is_used_twice_is_stored_and_read_once(model, path, form, monkeypatch):
    monkeypatch.setattr(type(model), "_saved", (*model._saved, "parts"))
    dense = np.arange(6.0).reshape(2, 3)
    first, other = form(dense), form(dense + 1)
    model.parts = [first, other]
    model.save(path)
    stored = set(members_of(path))
    model.parts = [first, other, {"again": first}]
    model.save(path)
    assert set(members_of(path)) == stored
    parts = kl.load(path).parts
    assert parts[2]["again"] is parts[0]
    for part, expected in zip(parts[:2], [dense, dense + 1], strict=True):
        np.testing.assert_array_equal(sparse.csr_array(part).toarray(), expected)


def test_a_truncated_file_is_refused(path):
    whole = path.read_bytes()
    for length in [*range(0, len(whole), 199), len(whole) - 1]:
        path.write_bytes(whole[:length])
        assert_refused(path)


@pytest.mark.parametrize("size", [8, 80])  # `zipfile` buffers a small member whole
def test_a_flipped_bit_in_any_member_is_refused(path, size):
    kl.baselines.Degree().fit(random_network("bipartite", size)).save(path)
    whole = path.read_bytes()
    for content in members_of(path).values():
        damaged = bytearray(whole)
        damaged[whole.index(content) + len(content) - 3] ^= 1
        path.write_bytes(damaged)
        assert_refused(path)


def test_files_of_other_kinds_are_refused(path):
    path.write_text("source,target\na,b\n")
    assert_refused(path)
    with path.open("wb") as file:
        np.savez(file, links=np.eye(2))
    assert_refused(path, "holds no kronlink.json")
    with pytest.raises(FileNotFoundError):
        kl.load(path.with_name("absent"))


def test_a_later_format_asks_for_an_upgrade(path):
    now, later = archive.FORMAT_VERSION, archive.FORMAT_VERSION + 1
    rezip(path, edited(path, f'"format": {now}', f'"format": {later}'), seal=False)
    assert_refused(path, f"format version {later}, .* up to {now}: upgrade kronlink")


def test_zipping_again_is_harmless_unless_it_compresses(model, path):
    rezip(path, {}, seal=False)
    np.testing.assert_array_equal(kl.load(path).scores(), model.scores())
    rezip(path, {"padding": bytes(100_000)}, compression=zipfile.ZIP_DEFLATED)
    assert_refused(path, "compressed")


def test_an_edit_of_any_member_is_refused(path):
    whole, members = path.read_bytes(), members_of(path)
    edits = [edited(path, '"bipartite"', '"directed"')]
    for name in members:
        if name.endswith(".npy"):
            edits.append({name: npy(np.load(io.BytesIO(members[name])) + 1)})
    for edit in edits:
        path.write_bytes(whole)
        rezip(path, edit, seal=False)
        assert_refused(path, "changed after saving")


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((10**12,), "<f8"), ((10**9, 0), "<i8"), ((10**9,), "<U0"), ((999, 999, 999), "<U0")],
)
def test_a_huge_declared_shape_is_refused(path, shape, dtype):
    header = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    rezip(path, {"0.npy": file.getvalue()})
    assert_refused(path, "array 0 declares the shape")


def test_a_huge_number_of_types_is_refused(path, monkeypatch):
    monkeypatch.setenv("KRONLINK_MEMORY_GB", "1")
    kl.baselines.Chance().fit(random_network("bipartite", 8, types=2)).save(path)
    rezip(path, edited(path, '["size", 2]', f'["size", {10**12}]'))
    with pytest.raises(MemoryError, match="1,000,000,000,000 types"):
        kl.load(path)


def test_parts_that_do_not_fit_together_are_refused(model, path):
    model.col_effects_ = model.col_effects_ * np.nan
    model.save(path)
    assert_refused(path, "not finite")
    model.network_ = random_network("bipartite", size=7, density=0.4)
    model.save(path)
    assert_refused(path, "not shaped like its network")


class Marker:
    """Leaves a file behind if it is unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_loading_runs_no_code(path):
    marker, whole = Marker(path.with_name("ran")), path.read_bytes()
    for change, reason in [
        ({"0.npy": npy(np.array([marker]))}, "array 0"),
        (edited(path, '"Degree"', '"load"'), "no model called 'load'"),
        (edited(path, '"Degree"', '"pathlib.Path"'), "no model called 'pathlib.Path'"),
    ]:
        path.write_bytes(whole)
        rezip(path, change)
        assert_refused(path, reason)
    path.write_bytes(pickle.dumps(marker))
    assert_refused(path)
    assert not marker.path.exists()
    pickle.loads(path.read_bytes())
    assert marker.path.exists(), "the marker must work, or the test proves nothing"


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failed_save_leaves_the_folder_as_it_was(model, path, failure, monkeypatch):
    def fail(member, *_, **__):
        member.write(b"half an array")
        raise failure

    before = path.read_bytes()
    monkeypatch.setattr(np, "save", fail)
    for target in (path, path.with_name("new")):
        with pytest.raises(failure):
            model.save(target)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == before


def test_a_model_of_the_users_own_is_not_saved(model, tmp_path):
    class Own(kl.baselines.Degree):
        pass

    with pytest.raises(TypeError, match="Own cannot be saved"):
        Own().fit(model.network_).save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
