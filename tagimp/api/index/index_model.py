"""Which model an index is read with. None is opened unless it is given or needed."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tagimp.api.index.database import FILE, Database, connected, sole_writer
from tagimp.errors import TagimpError

if TYPE_CHECKING:
    from tagimp.api.model import Model


def as_model(model: "Model | Path | str | None") -> "Model":
    from tagimp.api.model import Model

    return model if isinstance(model, Model) else Model(model)


class IndexModel:
    """The model that the user gave for the index in `folder`, or else the one that scored it."""

    def __init__(self, folder: Path, given: "Model | Path | str | None") -> None:
        self.folder = folder
        self._given = given
        self._is_adopted = given is None
        self._model: Model | None = None

    @cached_property
    def _chosen(self) -> "Model":
        return as_model(self._given)

    def wanted(self) -> "Model":
        """The model to update with: the given one, or the one that ships."""
        self._model = self._chosen
        return self._model

    def adopt_given(self) -> None:
        """Rescore the index, once, if the user gave a model that did not score it."""
        if not self._is_adopted:
            self._adopt(self.wanted())
            self._is_adopted = True

    def of(self, db: Database) -> "Model":
        from tagimp.api.index.rescoring import scored_by
        from tagimp.api.model import Model

        if self._model is None or not scored_by(db, self._model):
            self._model = Model(db.setting("model_folder"))
        return self._model

    def current(self) -> "Model":
        self.adopt_given()
        with connected(self.folder / FILE) as db:
            model = self.of(db)
        self._adopt(model)
        return model

    def _adopt(self, model: "Model") -> None:
        from tagimp.api.index.rescoring import adopt_model, same_backbone, scored_by

        with connected(self.folder / FILE) as db:
            if scored_by(db, model):
                return
            if not same_backbone(db, model):
                raise TagimpError(
                    f"the index in {self.folder} has the features of another backbone than "
                    f"{model.saved.folder}; run tagimp index with that model first"
                )
        with sole_writer(self.folder):
            adopt_model(self.folder, model)
