import shutil
from pathlib import Path

import pytest

from findings.model.errors import FindingsError
from tests.support.memory import note, recall, rows, run_without, texts

MODEL = "Xenova/all-MiniLM-L6-v2"
LEAK = "Email addresses and phone numbers of customers are written to the log"


@pytest.fixture(scope="module")
def model():
    embedding = pytest.importorskip("findings.memory.embedding", reason="the extra `semantic` is missing")
    try:
        embedding.load(MODEL, Path("no-such-folder"))
    except FindingsError as error:
        pytest.skip(str(error))
    return MODEL


def configure(project, model):
    project.write({".findings/config.yaml": f"recall: {{semantic: true, model: '{model}'}}"})


def test_a_paraphrase_is_found_by_meaning_and_an_unrelated_query_is_not(project, model):
    configure(project, model)
    for text in (LEAK, "Prices are whole cents", "Backups run at night"):
        note(project, text)
    note(project, "client telephone and mail stored by the tracer", "--kind", "prompt")
    assert texts(project, "client telephone and mail stored by the tracer", "--no-semantic") == []
    answer = recall(project, "client telephone and mail stored by the tracer")
    assert (answer["mode"], [each["text"] for each in answer["results"]]) == ("semantic", [LEAK])
    assert recall(project, "cents")["above_threshold"] == 1
    assert texts(project, "kubernetes autoscaling") == []


def test_a_folder_serves_as_the_model_and_redaction_takes_the_vectors(project, model):
    from huggingface_hub import try_to_load_from_cache

    folder = project.path.parent / "model"
    shutil.copytree(Path(try_to_load_from_cache(model, "tokenizer.json")).parent, folder, symlinks=False)
    configure(project, "../model")
    kept = note(project, LEAK)
    assert texts(project, "client telephone and mail stored by the tracer", "--semantic") == [LEAK]
    assert len(rows(project, "SELECT * FROM memory_vectors")) == 1
    project.run("redact", kept["id"])
    assert rows(project, "SELECT * FROM memory_vectors") == []


def test_a_broken_model_is_named(project):
    pytest.importorskip("findings.memory.embedding", reason="the extra `semantic` is missing")
    configure(project, "model")
    assert "neither a folder nor" in project.run("recall", "x", "--semantic", code=2).err
    project.write({"model/tokenizer.json": "{", "model/model.onnx": "junk"})
    assert "not a usable embedding model" in project.run("recall", "x", "--semantic", code=2).err


def test_without_the_extra_the_flag_fails_and_the_config_falls_back_on_words(project, tmp_path):
    configure(project, MODEL)
    note(project, LEAK)
    refused = run_without("onnxruntime", tmp_path, project, "recall", "log", "--semantic")
    assert refused.returncode == 2
    assert "'.[semantic]'" in refused.stderr
    answer = run_without("onnxruntime", tmp_path, project, "recall", "log")
    assert LEAK in answer.stdout
    assert "'.[semantic]'" in answer.stderr
