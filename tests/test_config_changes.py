"""However a folder came to its config, its tables are those of a fresh run."""

import random
import shutil

import pytest

from studies import ACCURACY, Study, assert_same_tables

CHOICES = {
    "settings": [{}, {"width": 4}, {"epochs": 1}, {"alpha": 2}],
    "seeds": [[0], [1]],
    "models": [["nrms"], ["debiased"], ["calibrated"]],
    "k": [[20], [5, 600]],
    "users": [10, 10_000],
    "word_vectors": ["mind/word-vectors.txt", "random"],
}


def mishap(study, rng):
    """Something that happens to a folder between two runs."""
    behaviors = study.folder / f"mind/{rng.choice(['train', 'dev'])}/behaviors.tsv"
    match rng.choice(["strip", "delete", "data", "fail"]):
        case "strip":
            shutil.rmtree(study.folder / ".snakemake")
        case "delete":
            rng.choice(sorted(study.results.glob("[nrst]*/**/*.*"))).unlink()
        case "data":
            behaviors.write_text(behaviors.read_text().replace("-0", "-1", 3))
        case "fail":
            study.run(ACCURACY, ok=False, settings={"learning_rate": 1e30})


@pytest.mark.parametrize("seed", [0, 1])
def test_any_sequence_of_changes_ends_as_a_fresh_run(tmp_path, seed):
    rng, study, config = random.Random(seed), Study(tmp_path / "changed"), {}
    study.run(ACCURACY)
    for _ in range(3):
        config |= {key: rng.choice(CHOICES[key]) for key in rng.sample(sorted(CHOICES), 2)}
        mishap(study, rng)
        study.run(ACCURACY, **config)
    fresh = Study(tmp_path / "fresh")
    shutil.copytree(study.folder / "mind", fresh.folder / "mind", dirs_exist_ok=True)
    fresh.run(ACCURACY, **config)
    assert len(fresh.tables()) == 18
    assert_same_tables(study.tables(), fresh.tables(), check_exact=True)
