from tests.api.fixtures import album, index, model, own_index  # noqa: F401
