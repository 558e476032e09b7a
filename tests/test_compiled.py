from autotelic.compiled import sources


def test_a_kernel_is_stamped_with_what_it_imports_and_no_more():
    found = {name.removeprefix("autotelic.") for name in sources("autotelic.worlds.lenia.tuned")}
    assert found >= {
        "compiled",
        "worlds.torus",
        "worlds.lenia.tuned",
        "worlds.lenia.packs",
        "worlds.lenia.rule",
    }
    assert not found & {"setting", "worlds.lenia.creatures", "worlds.pictures"}
    assert "autotelic.worlds.lenia.starts" in sources("autotelic.worlds.lenia.preview")
