"""Four small data sets to learn on.

>>> gala = load("gala")
>>> len(gala), gala.columns[:3]
(30, ('Species', 'Endemics', 'Area'))
"""

import os

from purereg.data.csv.reader import read_csv
from purereg.data.table import Table
from purereg.errors import check_choice

BUNDLED = ("gala", "globwarm", "galton", "oatvar")


def load(name: str) -> Table:
    """A bundled data set: "gala", "globwarm", "galton" or "oatvar".

    gala: plant `Species` and `Endemics` on 30 Galapagos islands, with `Area` (km2),
        `Elevation` (m), km to the `Nearest` island and to Santa Cruz (`Scruz`), and the area of
        the `Adjacent` island. Johnson and Raven (1973), Science 179, 893-895.
    globwarm: northern hemisphere temperature `nhtemp` (from 1856) and eight climate proxies
        for each `year` from 1000 to 2000, smoothed and partly imputed, so for teaching only.
        Jones and Mann (2004), Reviews of Geophysics 42, RG2002.
    galton: the mean height in inches of the `n` adult `offspring` at each mid-`parent` height.
        Galton (1886), Journal of the Anthropological Institute 15, 246-263.
    oatvar: the `yield` in grams of 8 kinds of oats (`variety`), each sown once in every `block`.
        Anderson and Bancroft (1952), Statistical Theory in Research.

    galton is computed from Michael Friendly's R package HistData, and the others come from Julian
    Faraway's package faraway. Both packages are distributed under the GPL.
    """
    check_choice("name", name, BUNDLED)
    return read_csv(os.path.join(os.path.dirname(__file__), "sets", f"{name}.csv"))
