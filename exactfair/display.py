"""Display in a notebook, for the classes that `exactfair.document` can write about."""

import exactfair


class Displayed:
    """Jupyter shows an instance as mathematics. Nothing is loaded for that until it asks."""

    def _repr_html_(self) -> str:
        return exactfair.document(self)._repr_html_()

    def _repr_latex_(self) -> str | None:
        return exactfair.document(self)._repr_latex_()
