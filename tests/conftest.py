import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def scratch_cache(tmp_path_factory):
    """Keep the user's cache out of the tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TAGIMP_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    if "TAGIMP_TEST_DATA" not in os.environ:
        pytest.skip("TAGIMP_TEST_DATA does not name a folder with coco-photos/ and uiuc/")
    return Path(os.environ["TAGIMP_TEST_DATA"])
