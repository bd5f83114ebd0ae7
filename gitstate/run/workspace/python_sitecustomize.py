"""Has an editable install import from a workspace of gsd-state, and not from the checkout."""
import os
import sys


def _redirect():
    here = os.path.dirname(os.path.abspath(__file__))
    with open(os.path.join(here, "places"), "rb") as places:
        checkout, workspace = (os.path.realpath(os.fsdecode(p)) for p in places.read().split(b"\0"))

    def within(path, folder):
        return (path + os.sep).startswith(folder + os.sep)

    # Python's own files and installed packages may be in the checkout, and have no copy.
    # A workspace's overlay on the user's virtualenv sets users_prefix.
    homes = [os.path.realpath(p) for p in (sys.prefix, sys.base_prefix, getattr(sys, "users_prefix", sys.prefix))]
    homes = [p for p in homes if within(p, checkout) and p != checkout]

    def moved(path):
        if not os.path.isabs(path):
            return path
        real = os.path.realpath(path)
        if not within(real, checkout) or any(within(real, home) for home in homes):
            return path
        return workspace + real[len(checkout):]

    # .pth files and egg-links
    sys.path[:] = [moved(p) for p in sys.path if os.path.abspath(p) != here]

    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            tables = [getattr(module, "MAPPING", {}), getattr(module, "NAMESPACES", {})]
        elif name == "editables.redirector":  # hatch and pdm
            tables = [getattr(module.RedirectingFinder, "_redirections", {})]
        else:
            continue
        for table in tables:
            for key, place in table.items():
                table[key] = [moved(p) for p in place] if isinstance(place, list) else moved(place)

    # Run the sitecustomize that this one hides, if there is one.
    this = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError as error:
        if error.name != __name__:
            raise
    finally:
        sys.modules.setdefault(__name__, this)


if sys.version_info[0] >= 3:
    _redirect()
