import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from hostline.models.embeddings import DEFAULT, Embedder
from hostline.models.files import download
from hostline.support.errors import HostlineError


@pytest.fixture(scope="module")
def embedder():
    return Embedder()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "onnx").mkdir()
    for file in ("tokenizer.json", "onnx/model_quantized.onnx"):
        shutil.copyfile(download(DEFAULT, DEFAULT, file), tmp_path / file)
    return tmp_path


def test_similar_meanings_are_close(embedder):
    question, related, unrelated = embedder.embed(
        ["Where can I park?", "There is free parking behind the building.", "We close at ten."]
    )
    assert question @ related > question @ unrelated + 0.2


def test_any_text_gives_a_unit_row(embedder):
    vectors = embedder.embed(["", "hello", "word " * 5000, "\ud83d \x00 你好"])
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert embedder.embed([]).shape == (0, vectors.shape[1])


def test_a_vector_depends_on_neither_its_batch_nor_other_threads(embedder):
    texts = ["yes", "A much longer sentence, which would pad the first one.", "no"] * 4
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda text: embedder.embed([text]), texts)))
    assert np.array_equal(alone, embedder.embed(texts))


@pytest.mark.parametrize("part", ["", "onnx/model_quantized.onnx"])
def test_a_model_loads_from_a_folder_or_a_file(embedder, folder, part):
    assert np.array_equal(Embedder(str(folder / part)).embed(["hello"]), embedder.embed(["hello"]))


def test_a_broken_model_in_a_folder_is_explained_and_left_alone(folder):
    network = folder / "onnx/model_quantized.onnx"
    network.write_bytes(b"broken")
    with pytest.raises(HostlineError, match="cannot be loaded"):
        Embedder(str(folder)).load()
    assert network.read_bytes() == b"broken"
